import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import { type Databases, databasesIn } from "../../runtime/journal/database";
import { OWNER_ONLY_FOLDER, replaceFileSync } from "../../base/files";
import { checkFormat, FORMAT_VERSION, JournalDamage } from "../../runtime/journal/format";
import { inTurns } from "../../base/inTurns";
import { hasOwner } from "../../runtime/journal/lock";
import { readJournal, unreadable } from "../../runtime/journal/reader";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { RunEvent } from "../../protocol/events";
import { applyEvent } from "../../protocol/state/reducer";
import { emptyRunState, type RunState } from "../../protocol/state/runState";
import { activeMsAt, type RunSummary, summarise } from "../../protocol/state/summary";
import { sha256 } from "../../base/hash";
import type { StoredRun } from "../api";

const RUN_ID = /^dwfrun-[\w-]+$/;
const OPENING_EVENTS = 2;

type StoredSummary = RunSummary & { format: number };

export function defaultHome(): string {
  return path.resolve(process.env.DWF_HOME || path.join(os.homedir(), ".dwf"));
}

/** The workspace's part of the store. */
export function projectFolder(home: string, workspace: string): string {
  const real = fs.realpathSync.native(workspace);
  const name = path.basename(real).replace(/[^\w-]+/g, "_");
  return path.join(home, "projects", `${name.slice(0, 32)}-${sha256(real).slice(0, 16)}`);
}

/** Stands in for the settlement that a dead owner never wrote. It is not journalled, so it takes no number. */
export function interruption({ runId, seq, updatedAt }: RunState, message?: string): RunEvent {
  const error = { code: "Interrupted", message: message ?? t("The process that ran it ended.") } as const;
  return { type: "run-settled", seq, at: updatedAt, runId, status: "stopped", reason: "interrupted", error };
}

/** One workspace's part of the store: a folder and a summary for each run. */
export class Store {
  readonly databases: Databases;
  readonly summariesFolder: string;
  readonly mergingFolder: string;
  private readonly runsFolder: string;

  constructor(
    readonly home: string,
    workspace: string,
    distDir: string,
  ) {
    const project = projectFolder(home, workspace);
    this.runsFolder = path.join(project, "runs");
    // Stored runs have this name for it.
    this.summariesFolder = path.join(project, "cards");
    this.mergingFolder = path.join(project, "merging");
    this.databases = databasesIn(distDir);
  }

  prepare(): void {
    for (const folder of [this.runsFolder, this.summariesFolder]) fs.mkdirSync(folder, OWNER_ONLY_FOLDER);
  }

  folderOf(runId: string): string {
    if (!RUN_ID.test(runId)) throw this.noSuchRun(runId);
    return path.join(this.runsFolder, runId);
  }

  has(runId: string): boolean {
    return RUN_ID.test(runId) && fs.existsSync(this.folderOf(runId));
  }

  /** The folder of a run that is there, in a format that this version may touch. */
  existingFolder(runId: string): string {
    if (!this.has(runId)) throw this.noSuchRun(runId);
    const folder = this.folderOf(runId);
    try {
      checkFormat(this.readSummary(runId)?.format ?? FORMAT_VERSION);
    } catch (error) {
      throw unreadable(folder, error as Error);
    }
    return folder;
  }

  runIds(): string[] {
    return fs.existsSync(this.runsFolder)
      ? fs.readdirSync(this.runsFolder).filter((id) => RUN_ID.test(id))
      : [];
  }

  async events(runId: string, after = 0, detail?: "brief"): Promise<RunEvent[]> {
    return readJournal(this.existingFolder(runId), this.databases, after, detail);
  }

  /** The run as its journal has it, whether or not its owner lives. */
  async read(runId: string, detail?: "brief"): Promise<StoredRun> {
    const events = await this.events(runId, 0, detail);
    const state = emptyRunState(runId);
    await inTurns(events, (event) => applyEvent(state, event));
    if (state.origin) return { state, events };
    throw unreadable(this.folderOf(runId), new Error("its journal holds no script"));
  }

  async load(runId: string, detail?: "brief"): Promise<StoredRun> {
    const folder = this.existingFolder(runId);
    // Checked before and after the read, since an owner may leave or arrive during it.
    const wasOwned = await hasOwner(folder);
    const { state, events } = await this.read(runId, detail);
    if (state.status === "running" && !wasOwned && !(await hasOwner(folder))) {
      events.push(interruption(state));
      applyEvent(state, events.at(-1)!);
    }
    return { state, events };
  }

  writeSummary(state: RunState): void {
    const stored: StoredSummary = { format: FORMAT_VERSION, ...summarise(state) };
    try {
      replaceFileSync(this.summaryPath(state.runId), JSON.stringify(stored));
    } catch {
      // A summary only repeats the journal, which reports a full disk itself.
    }
  }

  /** Undefined for a run that is just being created or deleted. */
  async summaryOf(runId: string): Promise<RunSummary | undefined> {
    const stored = this.readSummary(runId);
    if (stored && stored.format <= FORMAT_VERSION && stored.status !== "running") return stored;
    if (await hasOwner(this.folderOf(runId))) return stored;
    // Read again: the owner may have settled the run and left in between.
    const last = this.readSummary(runId);
    if (!last || !(last.format <= FORMAT_VERSION)) return this.summaryFromJournal(runId);
    if (last.status !== "running") return last;
    const activeMs = activeMsAt(last.updatedAt, last);
    return {
      ...last,
      status: "stopped",
      reason: "interrupted",
      needsYou: 0,
      providerWait: undefined,
      heldUp: undefined,
      activeMs,
      activeSince: undefined,
    };
  }

  async list(): Promise<RunSummary[]> {
    return newestFirst(await Promise.all(this.runIds().map((runId) => this.summaryOf(runId))));
  }

  /** Renames the folder first, so that no reader finds a half-deleted run. */
  async remove(runId: string): Promise<void> {
    const hidden = path.join(this.runsFolder, `.deleting-${runId}`);
    await fs.promises.rename(this.folderOf(runId), hidden);
    await fs.promises.rm(this.summaryPath(runId), { force: true });
    await fs.promises.rm(hidden, { recursive: true, maxRetries: 5 });
  }

  async sizeOf(runId: string): Promise<number> {
    if (!this.has(runId)) throw this.noSuchRun(runId);
    const folder = this.folderOf(runId);
    const names = await fs.promises.readdir(folder, { recursive: true });
    const stats = names.map((name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false }));
    return stats.reduce((total, each) => total + (each?.isFile() ? each.size : 0), 0);
  }

  private async summaryFromJournal(runId: string): Promise<RunSummary | undefined> {
    try {
      // Killed before it had recorded its script, so before any of it ran.
      if (!this.readSummary(runId) && (await this.events(runId)).length < OPENING_EVENTS) return undefined;
      return summarise((await this.load(runId)).state);
    } catch (error) {
      const folder = fs.statSync(this.folderOf(runId), { throwIfNoEntry: false });
      if (!folder) return undefined;
      if (!(error instanceof JournalDamage)) throw error;
      const at = Math.round(folder.mtimeMs);
      const blank = summarise({ ...emptyRunState(runId), status: "errored", startedAt: at, updatedAt: at });
      return { ...blank, damage: messageOf(error) };
    }
  }

  private summaryPath(runId: string): string {
    return path.join(this.summariesFolder, `${runId}.json`);
  }

  private readSummary(runId: string): StoredSummary | undefined {
    try {
      return JSON.parse(fs.readFileSync(this.summaryPath(runId), "utf8")) as StoredSummary;
    } catch {
      return undefined;
    }
  }

  private noSuchRun(runId: string): Refusal {
    return new Refusal(`This workspace has no run ${JSON.stringify(runId)}.`).inPlainWords(
      t("That run is no longer there. It may have been deleted."),
    );
  }
}

export function newestFirst(summaries: Iterable<RunSummary | undefined>): RunSummary[] {
  return [...summaries].filter((summary) => summary !== undefined).sort((a, b) => b.startedAt - a.startedAt);
}
