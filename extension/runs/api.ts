import type { PermissionDecision, TranscriptEntry } from "../protocol/agentEvents";
import type { StepId, RunEvent, StopReason } from "../protocol/events";
import type { Json, JsonObject } from "../base/json";
import type { ExternalTools, ModelCatalog } from "../protocol/model";
import type { AmendPlan, Plan, ReuseChoices } from "../protocol/reuse";
import type { RunState } from "../protocol/state/runState";
import type { RunnableScript, SiteId } from "../protocol/script";
import type { Limits, RunSettings } from "../protocol/settings";
import type { UndoScope } from "../protocol/state/selectors";
import type { RunSummary } from "../protocol/state/summary";
import type { BlobStore, OpenBuffers } from "../protocol/world";
import type { CheckpointObstacle } from "../protocol/checkpoints";
import type { MergeResult, PoolUsage } from "../protocol/worktrees";

/** What a front end supplies to `openRuns`. */
export interface RunsHost {
  workspace: string;
  /** The built `dist` folder, which holds the child, the journal worker and ripgrep. */
  distDir: string;
  /** The store. Default: `$DWF_HOME`, or `~/.dwf`. */
  home?: string;
  models: ModelCatalog;
  /** Whether a person can be asked for permission. If not, such an action is refused. */
  canPrompt: boolean;
  /** Nobody will answer a question or fill a hole, so none waits. */
  unattended?: boolean;
  buffers?: OpenBuffers;
  externalTools?: ExternalTools;
}

export interface Launch {
  name: string;
  scriptPath?: string;
  script: RunnableScript;
  /** Already checked against the header, and completed with its defaults. */
  args: JsonObject;
  settings: RunSettings;
  rehearsal: boolean;
  /** Take nothing from the cache. */
  fresh?: boolean;
  /** For an amend: the predecessor's asks to make anew, each by its id or its subagent's name. */
  askAgain?: string[];
}

export interface ResumeOptions {
  /** Laid over the run's own. */
  settings?: Partial<RunSettings>;
  /** The user agreed to repeat the commands that were cut off. */
  rerunCommands?: boolean;
  /** For an amended run: what to do with each finished command that cannot be reused. */
  commands?: ReuseChoices;
  /** Take nothing from the cache in this session. */
  fresh?: boolean;
}

export type ResumeDecision = (state: RunState, summary: RunSummary) => Promise<ResumeOptions>;

export type ControlRequest =
  | { kind: "stop"; reason: Extract<StopReason, "user" | "model" | "superseded" | "timeout"> }
  | { kind: "answer"; questionId: string; answer: string }
  | { kind: "permit"; requestId: string; decision: PermissionDecision }
  | { kind: "stopAsk" | "retryAsk"; nodeId: StepId }
  /** Checked against the hole's type. */
  | { kind: "fillValue"; holeId: SiteId; value: Json }
  /** `script` is the run's script, whose hash is `baseHash`, with the hole filled. The user has confirmed it. */
  | { kind: "fillCode"; holeId: SiteId; baseHash: string; script: RunnableScript }
  | { kind: "retune"; settings: Partial<Limits> };

/** Events in order, each once, and the state after them. The state is updated in place. */
export type RunListener = (events: RunEvent[], state: RunState) => void;

/** A run that this process owns. */
export interface OwnedRun {
  runId: string;
  /** Resolves once the run has settled and its lock is free. Never rejects. */
  settled: Promise<RunState>;
}

export interface StoredRun {
  state: RunState;
  events: RunEvent[];
}

export interface UndoOptions extends UndoScope {
  /** Also over what someone else has changed since. */
  force?: boolean;
}

export interface UndoResult {
  restored: string[];
  /** Files that were edited again afterwards, and so were left alone. */
  kept: string[];
}

/**
 * One workspace's runs, whichever process owns them. A request that cannot be met rejects with a
 * `Refusal`. A run whose owner died reads as stopped, `interrupted`.
 */
export interface Runs {
  /** Hosts start runs through `app/proposals.ts`, which gets the approval first. */
  start(launch: Launch, listener?: RunListener): Promise<OwnedRun>;
  /** Options given as a function are decided with the run locked and read, so that it is read only once. */
  resume(runId: string, options?: ResumeOptions | ResumeDecision, listener?: RunListener): Promise<OwnedRun>;
  /**
   * What a run would take from the cache. That takes a dry run of the script, which is made only if the user has
   * `requested` it, or has approved the same script for an earlier run.
   */
  plan(launch: Launch, requested: boolean): Promise<Plan>;
  /** The same for an amend. */
  planAmend(runId: string, launch: Launch, requested: boolean): Promise<AmendPlan>;
  /** A reused ask's conversation, from the blob that its `node-reused` names. */
  reusedTranscript(runId: string, blob: string): Promise<TranscriptEntry[]>;
  /** Starts a successor that reuses the run's work. A live run is stopped first, as superseded. */
  amend(runId: string, launch: Launch, commands?: ReuseChoices, listener?: RunListener): Promise<OwnedRun>;

  /** Reaches the owner. A stop resolves once the run has settled. */
  control(runId: string, request: ControlRequest): Promise<void>;
  /** Newest first. */
  list(): Promise<RunSummary[]>;
  /** Reads only that run's summary. Undefined if the workspace has no such run. */
  summaryOf(runId: string): Promise<RunSummary | undefined>;
  /** Calls back at once and after each change, in any process. Returns the way to stop. */
  watchList(listener: (runs: RunSummary[]) => void): () => void;
  /** `brief` leaves what subagents read in its blobs, as `textBlob`. */
  load(runId: string, detail?: "brief"): Promise<StoredRun>;
  /** Calls back with the history, then with batches of new events, across resumes. */
  watch(runId: string, listener: RunListener, onError: (error: unknown) => void): () => void;
  /** The folder that `ArtifactVersion.file` is relative to. */
  folderOf(runId: string): string;
  blobsOf(runId: string): BlobStore;
  sizeOf(runId: string): Promise<number>;
  undo(runId: string, options?: UndoOptions): Promise<UndoResult>;
  /** Takes back the run's latest undo. */
  redo(runId: string): Promise<UndoResult>;
  /** Records what changed during the commands that were under way when the run's owner was killed. */
  recordCutOffCommands(runId: string): Promise<void>;
  /** A file's version in a checkpoint. Undefined if it was too large to store. */
  contentAt(version: string): Promise<Uint8Array | undefined>;
  checkpointObstacle(): Promise<CheckpointObstacle | undefined>;
  /** For a worktree that a run left. A conflict changes neither it nor the workspace. */
  mergeWorktree(runId: string, name: string): Promise<MergeResult>;
  discardWorktree(runId: string, name: string): Promise<void>;
  diffOfWorktree(runId: string, name: string): Promise<string>;
  /** Of the folders that worktrees run commands in. Clearing spares those in use. */
  poolUsage(): Promise<PoolUsage>;
  clearPool(): Promise<void>;
  delete(runId: string): Promise<void>;
  /** Stops the runs that this process owns, as `interrupted`, and ends all watching. */
  close(): Promise<void>;
}
