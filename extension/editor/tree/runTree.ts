import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { formatCount } from "../../wording/words";
import { byHand } from "../ui/byHand";
import type { RunDirectory } from "../runs/runDirectory";
import type { RunStates } from "../runs/runStates";
import type { LocatedRun } from "../services";
import { throttle } from "../ui/throttle";
import { cardOf, cardTooltip } from "./runItem";
import { icon, type Row, treeItemOf } from "./row";
import { problemRow, runRows } from "./runRows";

/** The editor forgets a card's rows while it refreshes them, and a click then is lost. So refresh sparingly. */
const REFRESH_MS = 500;
const CLOCK_MS = 5000;
/** Each card is sent to the window again whenever a run starts, so ended runs come this many at a time. */
const PAGE = 50;
const SHOW_OLDER = "dwf.showOlderRuns";
/** The editor also finds a row by its id, so ids that could be guessed would let a caller pass for a click. */
const ID_PREFIX = randomUUID();

/** The editor tells elements apart by identity, so a run keeps one card while its summary changes. */
interface Card {
  runId: string;
  run: LocatedRun;
  /** From its start until another run starts after its end. */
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
  #limit = PAGE;
  #total = 0;
  #newestAt = Date.now();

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
      vscode.commands.registerCommand(SHOW_OLDER, () => {
        this.#limit += PAGE;
        this.#relist();
      }),
      states.onDidChange(({ runId }) => this.#touch(this.#cards.get(runId))),
      { dispose: () => clearInterval(clock) },
    );
  }

  getTreeItem(element: Element): vscode.TreeItem {
    const item =
      "run" in element
        ? { ...cardOf(element.run, element.unfolded), id: `${element.runId}:${element.folds}` }
        : treeItemOf(element);
    byHand(element);
    return { ...item, id: `${ID_PREFIX}/${item.id}` };
  }

  async resolveTreeItem(item: vscode.TreeItem, element: Element): Promise<vscode.TreeItem> {
    return "run" in element ? { ...item, tooltip: await cardTooltip(element.run) } : item;
  }

  async getChildren(element?: Element): Promise<Element[]> {
    if (!element) return [...this.#cards.values(), ...this.#olderRow()];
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

  #olderRow(): Row[] {
    const older = this.directory.all.length - this.#cards.size;
    if (older === 0) return [];
    const label = t("Show older runs");
    const description = t("{0} more", formatCount(older));
    return [{ key: "older", runId: "", label, description, icon: icon("history"), command: SHOW_OLDER }];
  }

  #relist(): void {
    const { all } = this.directory;
    const before = this.#cards;
    const isNew = ({ summary }: LocatedRun) => summary.startedAt > this.#newestAt;
    const hasNewRun = all.some(isNew);
    this.#cards = new Map();
    for (const run of all.filter(({ summary }, at) => at < this.#limit || summary.status === "running")) {
      const { runId, status } = run.summary;
      const card = before.get(runId) ?? { runId, run, unfolded: false, folds: 0 };
      const unfolded = status === "running" || (hasNewRun ? isNew(run) : card.unfolded);
      if (unfolded !== card.unfolded) card.folds++;
      this.#listIsStale ||= unfolded !== card.unfolded || !before.has(runId);
      if (!isDeepStrictEqual(card.run.summary, run.summary)) this.#stale.add(card);
      this.#cards.set(runId, Object.assign(card, { run, unfolded }));
    }
    this.#listIsStale ||= before.size !== this.#cards.size || all.length !== this.#total;
    this.#total = all.length;
    this.#newestAt = Math.max(this.#newestAt, all[0]?.summary.startedAt ?? 0);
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
