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
import { runItemOf, runTooltip } from "./runItem";
import { icon, type Row, treeItemOf } from "./row";
import { problemRow, runRows } from "./runRows";

/** The editor forgets an entry's rows while it refreshes them, and a click then is lost. So refresh sparingly. */
const REFRESH_MS = 500;
const CLOCK_MS = 5000;
/** Each entry is sent to the window again whenever a run starts, so ended runs come this many at a time. */
const PAGE = 50;
const SHOW_OLDER = "dwf.showOlderRuns";
/**
 * The editor lets a command name a row by its id. Ids are random, so that another extension cannot fake a
 * click.
 */
const ID_PREFIX = randomUUID();

/** The editor tells elements apart by identity, so a run keeps one entry while its summary changes. */
interface RunEntry {
  runId: string;
  run: LocatedRun;
  /** A run is unfolded while it runs, and afterwards until another run starts. */
  unfolded: boolean;
  /** Part of the item's id, since only a new id makes the editor take a new fold state. */
  folds: number;
}

type Element = RunEntry | Row;

export class RunTree implements vscode.TreeDataProvider<Element> {
  readonly #changed = new vscode.EventEmitter<Element[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly view: vscode.TreeView<Element>;
  readonly #refresh = throttle(REFRESH_MS, () => this.#flush());
  readonly #stale = new Set<RunEntry>();
  readonly #subscriptions: vscode.Disposable;
  #entries = new Map<string, RunEntry>();
  /** The editor's copy of the list. A needless redraw would fold a row that is still loading. */
  #list: "unread" | "current" | "stale" = "unread";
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
      states.onDidChange(({ runId }) => this.#touch(this.#entries.get(runId))),
      { dispose: () => clearInterval(clock) },
    );
  }

  getTreeItem(element: Element): vscode.TreeItem {
    const item =
      "run" in element
        ? { ...runItemOf(element.run, element.unfolded), id: `${element.runId}:${element.folds}` }
        : treeItemOf(element);
    byHand(element);
    return { ...item, id: `${ID_PREFIX}/${item.id}` };
  }

  async resolveTreeItem(item: vscode.TreeItem, element: Element): Promise<vscode.TreeItem> {
    return "run" in element ? { ...item, tooltip: await runTooltip(element.run) } : item;
  }

  async getChildren(element?: Element): Promise<Element[]> {
    if (!element) {
      this.#list = "current";
      return [...this.#entries.values(), ...this.#olderRow()];
    }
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
    const older = this.directory.all.length - this.#entries.size;
    if (older === 0) return [];
    const label = t("Show older runs");
    const description = t("{0} more", formatCount(older));
    return [{ key: "older", runId: "", label, description, icon: icon("history"), command: SHOW_OLDER }];
  }

  #relist(): void {
    const { all } = this.directory;
    const before = this.#entries;
    const isNew = ({ summary }: LocatedRun) => summary.startedAt > this.#newestAt;
    const hasNewRun = all.some(isNew);
    let isChanged = all.length !== this.#total;
    this.#entries = new Map();
    for (const run of all.filter(({ summary }, at) => at < this.#limit || summary.status === "running")) {
      const { runId, status } = run.summary;
      const entry = before.get(runId) ?? { runId, run, unfolded: false, folds: 0 };
      const unfolded = status === "running" || (hasNewRun ? isNew(run) : entry.unfolded);
      if (unfolded !== entry.unfolded) entry.folds++;
      isChanged ||= unfolded !== entry.unfolded || !before.has(runId);
      if (!isDeepStrictEqual(entry.run.summary, run.summary)) this.#stale.add(entry);
      this.#entries.set(runId, Object.assign(entry, { run, unfolded }));
    }
    isChanged ||= before.size !== this.#entries.size;
    if (isChanged && this.#list === "current") this.#list = "stale";
    this.#total = all.length;
    this.#newestAt = Math.max(this.#newestAt, all[0]?.summary.startedAt ?? 0);
    this.#refresh.request();
  }

  /** Keeps the elapsed time moving. */
  #tick(): void {
    if (!this.view.visible) return;
    for (const entry of this.#entries.values())
      if (entry.run.summary.status === "running") this.#touch(entry);
  }

  #touch(entry: RunEntry | undefined): void {
    if (!entry) return;
    this.#stale.add(entry);
    this.#refresh.request();
  }

  #flush(): void {
    if (this.#list === "stale") {
      this.#list = "current";
      this.#changed.fire(undefined);
    } else if (this.#stale.size > 0) this.#changed.fire([...this.#stale]);
    this.#stale.clear();
    // The welcome view says that there are no runs, so it is held back until they have been listed.
    if (!this.#listed) void vscode.commands.executeCommand("setContext", "dwf.runsListed", true);
    this.#listed = true;
  }
}
