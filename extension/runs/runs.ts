import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { t } from "@vscode/l10n";
import { Blobs } from "../runtime/journal/blobs";
import { OWNER_ONLY_FOLDER } from "../base/files";
import { hasOwner, LockUnwritable } from "../runtime/journal/lock";
import { messageOf } from "../base/errors";
import { wholeSource } from "../protocol/library";
import { Refusal } from "../protocol/errors";
import type { EventBody } from "../protocol/events";
import type { AmendPlan, Plan, ReuseChoices } from "../protocol/reuse";
import { emptyRunState } from "../protocol/state/runState";
import { withChanges } from "../protocol/settings";
import { canResume, cutOffCommands } from "../protocol/state/selectors";
import { summarise } from "../protocol/state/summary";
import { whyNoResume } from "../wording/runs";
import { describeCall } from "../wording/words";
import { spawnSandbox } from "../runtime/sandbox/sandbox";
import { sha256 } from "../base/hash";
import type {
  ControlRequest,
  Launch,
  OwnedRun,
  ResumeDecision,
  ResumeOptions,
  RunListener,
  Runs,
  RunsHost,
  StoredRun,
  UndoOptions,
  UndoResult,
} from "./api";
import { disown, own, type Ownership, whileOwning } from "./store/ownership";
import { controlOwner } from "./store/ownerSocket";
import { endCutOffCommands } from "./session/cutOffCommands";
import { Recorder } from "./session/recorder";
import { Session } from "./session/session";
import { defaultHome, Store } from "./store/store";
import { followList, followRun } from "./store/watching";
import { worldOf } from "./workspaceWorld";
import { hasAsks } from "../protocol/script";
import { UNCHANGED_REFUSAL } from "../wording/reuse";
import { isInMidMerge } from "../protocol/state/worktrees";
import { takeBackHalfMerges } from "./worktrees/halfMerges";
import { recoverMerges } from "./worktrees/sessionWorktrees";

export function openRuns(host: RunsHost): Runs {
  return new WorkspaceRuns(host);
}

type Opening = StoredRun & { opening: EventBody[]; commands?: ReuseChoices; fresh?: boolean };

interface Predecessor {
  runId: string;
  inheritance(successor: string): Promise<EventBody>;
}

const left = () => import("./worktrees/leftWorktrees");

class WorkspaceRuns implements Runs {
  private readonly store: Store;
  private readonly sessions = new Map<string, Session>();
  private obstacle: ReturnType<Runs["checkpointObstacle"]> | undefined;
  private isHalfMergeStuck = false;
  private readonly watches = new Set<AbortController>();

  constructor(private readonly host: RunsHost) {
    this.store = new Store(host.home ?? defaultHome(), host.workspace, host.distDir);
  }

  async start(launch: Launch, listener?: RunListener): Promise<OwnedRun> {
    await this.makeWhole();
    return this.launch(launch, listener);
  }

  async plan(launch: Launch, requested: boolean): Promise<Plan> {
    await this.makeWhole();
    const { dryRun, SKIPPED } = await import("./reusing/amending");
    const runsScript = requested || (await this.wasApproved(launch));
    const { leftOver, ...plan } = runsScript ? await dryRun(this.dryRunContext(launch)) : SKIPPED;
    return plan;
  }

  async planAmend(namedId: string, launch: Launch, requested: boolean): Promise<AmendPlan> {
    const runId = await this.runToAmend(namedId, launch);
    const predecessor = await this.predecessor(await this.store.load(runId, "brief"), launch);
    const plan = await predecessor.plan(requested || (await this.wasApproved(launch)));
    return { ...plan, buildsOn: runId === namedId ? undefined : runId };
  }

  async amend(namedId: string, launch: Launch, choices: ReuseChoices = {}, listener?: RunListener) {
    const { newestSuccessor } = await import("./reusing/amending");
    if (launch.rehearsal) throw new Refusal("A rehearsal reuses nothing. Rehearse the script as a new run.");
    const runId = await this.runToAmend(namedId, launch);
    const folder = this.store.existingFolder(runId);
    const examine = async (run: StoredRun) => {
      const predecessor = await this.predecessor(run, launch);
      if (await predecessor.isUnchanged()) throw new Refusal(UNCHANGED_REFUSAL);
      return predecessor;
    };
    // A refusal must leave a live run running.
    if (await hasOwner(folder)) await examine(await this.store.load(runId, "brief"));
    await controlOwner(folder, { kind: "stop", reason: "superseded" });
    // A successor must not start on half a merge, and journal format 2 left no mark of one.
    const isInterrupted = (await this.store.summaryOf(runId))?.reason === "interrupted";
    if (isInterrupted && isInMidMerge((await this.store.read(runId, "brief")).state))
      await (await left()).recoverRun(this.context(), runId);
    return whileOwning(this.store, runId, async (ownership) => {
      if ((await newestSuccessor(this.store, runId)) !== runId)
        throw new Refusal(`Run ${runId} was amended just now. Amend it again to build on that.`);
      const run = await this.store.read(runId, "brief");
      // This process holds the lock, so a run that still reads as running has lost its owner.
      const predecessor = await (run.state.status === "running"
        ? this.predecessor(run, launch)
        : examine(run));
      const inheritance = (successor: string) => predecessor.handOn(successor, choices);
      const successor = await this.launch(launch, listener, { runId, inheritance });
      const recorder = new Recorder(ownership, run.state);
      recorder.record({ type: "run-amended", successor: successor.runId });
      // Resuming it as well would buy its unfinished work twice.
      if (
        run.state.status === "running" ||
        (run.state.status === "stopped" && run.state.reason !== "superseded")
      ) {
        recorder.record({ type: "run-settled", runId, status: "stopped", reason: "superseded" });
      }
      await recorder.close();
      return successor;
    });
  }

  private async runToAmend(namedId: string, { askAgain }: Launch): Promise<string> {
    await this.makeWhole();
    const runId = await (await import("./reusing/amending")).newestSuccessor(this.store, namedId);
    if (runId === namedId || !askAgain?.length) return runId;
    throw new Refusal(
      t("That run has been amended since. Ask again in its newest successor, {0}.", runId),
    ).inPlainWords(t("That run has been run again since. Ask again in the newest one."));
  }

  private async predecessor(run: StoredRun, launch: Launch) {
    const { Predecessor } = await import("./reusing/amending");
    return Predecessor.open({ ...this.dryRunContext(launch), store: this.store }, run);
  }

  private dryRunContext(launch: Launch) {
    const { host } = this;
    return { host, launch, world: worldOf(host), sandbox: () => spawnSandbox(host.distDir) };
  }

  /** No script code runs until the user asks. */
  private async wasApproved({ script }: Launch): Promise<boolean> {
    const hash = sha256(wholeSource(script));
    return (await this.store.list()).some((run) => run.scriptHash === hash);
  }

  async reusedTranscript(runId: string, blob: string) {
    return (await import("./reusing/inheritance")).storedTranscript(this.blobsOf(runId), blob);
  }

  async resume(
    runId: string,
    decision: ResumeOptions | ResumeDecision = {},
    listener?: RunListener,
  ): Promise<OwnedRun> {
    await this.makeWhole();
    return this.openSession(runId, listener, async () => {
      const { state, events } = await this.store.read(runId);
      // A kill may have come between the settlement and its summary.
      if (state.status !== "running") this.store.writeSummary(state);
      // This process holds the lock, so a run that still reads as running has lost its owner.
      const lost = state.status === "running" && ({ status: "stopped", reason: "interrupted" } as const);
      const summary = { ...summarise(state), ...lost };
      if (!canResume(summary)) throw new Refusal(whyNoResume(summary));
      const { settings, rerunCommands, commands, fresh } =
        typeof decision === "function" ? await decision(state, summary) : decision;
      const cutOff = rerunCommands ? [] : cutOffCommands(state).map(describeCall);
      if (cutOff.length > 0)
        throw new Refusal(`Resuming would repeat a command that was cut off: ${cutOff.join("; ")}`);
      const started: EventBody = {
        type: "run-started",
        runId,
        settings: withChanges(state.settings, settings),
      };
      return { state, events, opening: [started], commands, fresh };
    });
  }

  async control(runId: string, request: ControlRequest): Promise<void> {
    const session = this.sessions.get(runId);
    if (session) return session.control(request);
    if (await controlOwner(this.store.existingFolder(runId), request)) return;
    if (request.kind === "stop" && (await this.store.summaryOf(runId))?.pause) return this.endPause(runId);
    throw new Refusal(`Run ${runId} is not running.`).inPlainWords(t("That run is no longer running."));
  }

  /** The run stays resumable, but no longer calls for the user. */
  private endPause(runId: string): Promise<void> {
    return whileOwning(this.store, runId, async (ownership) => {
      const { state } = await this.store.read(runId, "brief");
      if (!summarise(state).pause) return;
      const recorder = new Recorder(ownership, state);
      recorder.record({ type: "run-settled", runId, status: "stopped", reason: "user" });
      await recorder.close();
    });
  }

  list = () => this.tryMakeWhole().then(() => this.store.list());
  summaryOf = async (runId: string) => (this.store.has(runId) ? this.store.summaryOf(runId) : undefined);
  load = (runId: string, detail?: "brief") => this.tryMakeWhole().then(() => this.store.load(runId, detail));
  folderOf = (runId: string) => this.store.folderOf(runId);
  blobsOf = (runId: string) => new Blobs(this.store.folderOf(runId));
  sizeOf = (runId: string) => this.store.sizeOf(runId);

  watchList: Runs["watchList"] = (listener) =>
    this.watching((signal) =>
      followList(this.store, (runs) => (void this.tryMakeWhole(), listener(runs)), signal),
    );

  watch: Runs["watch"] = (runId, listener, onError) =>
    this.watching((signal, stop) => {
      this.tryMakeWhole()
        .then(() => followRun(this.store, runId, listener, signal))
        .catch((error: unknown) => {
          if (!signal.aborted) onError(error);
          stop();
        });
    });

  async undo(runId: string, options: UndoOptions = {}): Promise<UndoResult> {
    await this.makeWhole();
    return (await import("./undoing")).undoRun(this.store, worldOf(this.host), runId, options);
  }

  async redo(runId: string): Promise<UndoResult> {
    await this.makeWhole();
    return (await import("./undoing")).takeBackUndo(this.store, worldOf(this.host), runId);
  }

  async recordCutOffCommands(runId: string): Promise<void> {
    return (await import("./undoing")).recordCutOffCommands(this.store, worldOf(this.host), runId);
  }

  mergeWorktree = async (runId: string, name: string) =>
    (await left()).mergeLeft(this.context(), runId, name);
  discardWorktree = async (runId: string, name: string) =>
    (await left()).discardLeft(this.context(), runId, name);
  diffOfWorktree = async (runId: string, name: string) =>
    (await left()).diffOfWorktree(this.context(), runId, name);
  poolUsage = async () => (await left()).poolOf(this.context()).usage();
  clearPool = async () => (await left()).poolOf(this.context()).clear();

  private async makeWhole(): Promise<void> {
    await takeBackHalfMerges(this.store, async (runId) => (await left()).recoverRun(this.context(), runId));
    this.isHalfMergeStuck = false;
  }

  /** One that stays is named with its run, which must still open. An attempt wakes watchers, who would try again. */
  private async tryMakeWhole(): Promise<void> {
    if (!this.isHalfMergeStuck) await this.makeWhole().catch(() => (this.isHalfMergeStuck = true));
  }

  private context() {
    return { host: this.host, store: this.store, world: worldOf(this.host) };
  }

  contentAt = (version: string) => worldOf(this.host).checkpoints.contentOf(version);
  checkpointObstacle = () => (this.obstacle ??= worldOf(this.host).checkpointObstacle());

  async delete(runId: string): Promise<void> {
    await this.tryMakeWhole();
    const { removeListedEntries } = await import("./store/cachedEntries");
    const remove = () => {
      removeListedEntries(this.store.folderOf(runId));
      return this.store.remove(runId);
    };
    await whileOwning(this.store, runId, remove).catch(async (error: unknown) => {
      // A full disk has no room for a lock, and that is when deleting matters most.
      if (error instanceof LockUnwritable && !(await hasOwner(this.store.folderOf(runId)))) return remove();
      throw error;
    });
    // If this fails, as on a full disk, the next deletion frees what is left.
    await worldOf(this.host)
      .checkpoints.freeUnkept((id) => this.store.has(id))
      .catch(() => {});
  }

  async close(): Promise<void> {
    for (const watch of this.watches) watch.abort();
    const sessions = [...this.sessions.values()];
    for (const session of sessions) session.interrupt(t("The window or terminal that ran it was closed."));
    await Promise.all(sessions.map((session) => session.settled));
  }

  private async launch(launch: Launch, listener?: RunListener, predecessor?: Predecessor): Promise<OwnedRun> {
    const { name, scriptPath, script, args, rehearsal, fresh, settings } = launch;
    const runId = `dwfrun-${randomUUID()}`;
    const origin = {
      name,
      workspace: this.host.workspace,
      scriptPath,
      scriptHash: sha256(wholeSource(script)),
    };
    const opening: EventBody[] = [
      { type: "run-started", runId, settings },
      { type: "run-launched", ...origin, script, args, rehearsal, fresh, resumedFrom: predecessor?.runId },
    ];
    try {
      this.store.prepare();
      fs.mkdirSync(this.store.folderOf(runId), OWNER_ONLY_FOLDER);
      return await this.openSession(runId, listener, async () => {
        if (predecessor) opening.push(await predecessor.inheritance(runId));
        return { state: emptyRunState(runId), events: [], opening };
      });
    } catch (error) {
      await this.store.remove(runId).catch(() => {});
      throw new Refusal(`The run could not be stored in ${this.store.home}: ${messageOf(error)}`);
    }
  }

  private async openSession(runId: string, listener: RunListener | undefined, open: () => Promise<Opening>) {
    // It takes longer to start than the rest, so it starts first.
    const sandbox = spawnSandbox(this.host.distDir);
    let ownership: Ownership | undefined;
    try {
      ownership = await own(this.store, runId);
      const { state, events: history, opening, commands, fresh } = await open();
      const recorder = new Recorder(ownership, state, listener);
      recorder.onFailure = (message) => {
        throw new Refusal(message);
      };
      for (const event of opening) recorder.record(event);
      const { host, store } = this;
      const world = worldOf(host);
      // If this fails, the end of the session tries again.
      await endCutOffCommands(world, recorder).catch(() => {});
      await recoverMerges({ host, store, world }, recorder).catch((error: unknown) => {
        throw new Refusal(messageOf(error));
      });
      const { rehearsal, script } = state.origin!;
      const mayReuse = !rehearsal && (state.inherited !== undefined || hasAsks(script));
      const reuse = mayReuse
        ? await (
            await import("./reusing/sessionReuse")
          ).openReuse(host, world, recorder, store.folderOf(runId), {
            history,
            opening,
            choices: commands,
            fresh,
          })
        : undefined;
      const session = new Session({
        host,
        store,
        recorder,
        sandbox,
        reuse,
        history: reuse?.history ?? history,
        world,
      });
      ownership.server.control = session.control;
      this.sessions.set(runId, session);
      void session.settled.then(() => this.sessions.delete(runId));
      store.writeSummary(state);
      return session;
    } catch (error) {
      sandbox.close();
      if (ownership) disown(ownership);
      throw error;
    }
  }

  private watching(begin: (signal: AbortSignal, stop: () => void) => void): () => void {
    const watch = new AbortController();
    const stop = () => void (this.watches.delete(watch) && watch.abort());
    this.watches.add(watch);
    begin(watch.signal, stop);
    return stop;
  }
}
