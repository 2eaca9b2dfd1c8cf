import * as vscode from "vscode";
import { messageOf } from "../../protocol/errors";
import type { RunDirectory } from "../runDirectory";
import type { RunStates } from "../runStates";
import type { LocatedRun } from "../services";
import { throttle } from "../throttle";
import { cardOf, cardTooltip } from "./card";
import { type Row, treeItemOf } from "./row";
import { problemRow, runRows } from "./runRows";

/** The editor forgets a card's rows while it refreshes them, and a click then is lost. So refresh sparingly. */
const REFRESH_MS = 500;
const CLOCK_MS = 5000;

/** The editor tells elements apart by identity, so a run keeps one card while its summary changes. */
interface Card {
  runId: string;
  run: LocatedRun;
  /** From when it runs until another run starts after its end. */
  unfolded: boolean;
  /** Part of the item's id, since only a new id makes the editor take a new fold state. */
  folds: number;
}

type Element = Card | Row;

export class RunTree implements vscode.TreeDataProvider<Element> {
  readonly #changed = new vscode.EventEmitter<Element[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly view: vscode.TreeView<Element>;
  readonly #refresh = throttle(REFRESH_MS, () => this.#flush());
  readonly #stale = new Set<Card>();
  readonly #subscriptions: vscode.Disposable;
  #cards = new Map<string, Card>();
  #listIsStale = false;
  #listed = false;

  constructor(
    private readonly directory: RunDirectory,
    private readonly states: RunStates,
  ) {
    this.view = vscode.window.createTreeView("dwf.runs", { treeDataProvider: this, showCollapseAll: true });
    const clock = setInterval(() => this.#tick(), CLOCK_MS);
    this.#subscriptions = vscode.Disposable.from(
      this.view,
      this.#changed,
      this.#refresh,
      directory.onDidChange(() => this.#relist()),
      states.onDidChange(({ runId }) => this.#touch(this.#cards.get(runId))),
      { dispose: () => clearInterval(clock) },
    );
  }

  getTreeItem(element: Element): vscode.TreeItem {
    return "run" in element
      ? { ...cardOf(element.run, element.unfolded), id: `${element.runId}:${element.folds}` }
      : treeItemOf(element);
  }

  async resolveTreeItem(item: vscode.TreeItem, element: Element): Promise<vscode.TreeItem> {
    return "run" in element ? { ...item, tooltip: await cardTooltip(element.run) } : item;
  }

  async getChildren(element?: Element): Promise<Element[]> {
    if (!element) return [...this.#cards.values()];
    if (!("run" in element)) return element.children?.() ?? [];
    const { runId, run } = element;
    if (run.summary.damage) return [problemRow(runId, run.summary.damage)];
    try {
      const [state, bytes] = await Promise.all([
        this.states.of(run),
        run.summary.status === "running" ? undefined : run.runs.sizeOf(runId),
      ]);
      return runRows(state, run.summary, bytes);
    } catch (error) {
      return [problemRow(runId, messageOf(error))];
    }
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #relist(): void {
    const before = this.#cards;
    this.#cards = new Map();
    const hasNewRun = this.directory.all.some(({ summary }) => !before.has(summary.runId));
    this.#listIsStale ||= hasNewRun;
    for (const run of this.directory.all) {
      const { runId, status } = run.summary;
      const card = before.get(runId) ?? { runId, run, unfolded: false, folds: 0 };
      const unfolded = status === "running" || (card.unfolded && !hasNewRun);
      if (unfolded !== card.unfolded) {
        card.folds++;
        this.#listIsStale = true;
      }
      if (JSON.stringify(card.run.summary) !== JSON.stringify(run.summary)) this.#stale.add(card);
      this.#cards.set(runId, Object.assign(card, { run, unfolded }));
    }
    this.#listIsStale ||= before.size !== this.#cards.size;
    this.#refresh.request();
  }

  /** Keeps the elapsed time moving. */
  #tick(): void {
    if (!this.view.visible) return;
    for (const card of this.#cards.values()) if (card.run.summary.status === "running") this.#touch(card);
  }

  #touch(card: Card | undefined): void {
    if (!card) return;
    this.#stale.add(card);
    this.#refresh.request();
  }

  #flush(): void {
    if (this.#listIsStale) this.#changed.fire(undefined);
    else if (this.#stale.size > 0) this.#changed.fire([...this.#stale]);
    this.#listIsStale = false;
    this.#stale.clear();
    // Until now the welcome view would have claimed that there are no runs.
    if (!this.#listed) void vscode.commands.executeCommand("setContext", "dwf.runsListed", true);
    this.#listed = true;
  }
}
