import type { PermissionRequest, Question, RefusedAction, WaitingFor } from "../agentEvents";
import type { CheckpointId, CommandChange, CommandRef, Restoration } from "../checkpoints";
import type { ErrorData } from "../errors";
import type {
  Subagent,
  ArtifactVersion,
  StepId,
  StepInput,
  OpenHole,
  Outcome,
  RunOrigin,
  Settlement,
  StopReason,
} from "../events";
import type { Forecast } from "../forecast";
import type { Json } from "../../base/json";
import type { SiteId } from "../script";
import { DEFAULT_SETTINGS, type RunSettings } from "../settings";
import { noUsage, type Usage } from "../usage";
import type { FileChange } from "../world";
import type { ReuseKind } from "../reuse";
import type { WorktreeState } from "../worktrees";

export type RunStatus = "running" | Settlement["status"];

/** `unfinished` is a step that was open when the run settled. */
export type StepStatus = "queued" | "running" | "waiting" | "completed" | "failed" | "unfinished";
export type StatusCounts = Record<StepStatus, number>;

/** Why an ask is waiting for its provider. */
export interface ProviderWait {
  cause: string;
  /** When it tries again, in epoch milliseconds. Absent if that is as soon as another request ends. */
  retryAt?: number;
  /** The provider has the request, and may only be thinking. */
  sent?: true;
}

/** An ask, a command, a question or a hole. Reads are only counted. */
export interface StepState {
  nodeId: StepId;
  input: StepInput;
  phase?: string;
  status: StepStatus;
  waitingFor?: WaitingFor;
  /** Each change of status, with its time. */
  timeline: { status: StepStatus; at: number }[];
  outcome?: Outcome;
  usage: Usage;
  model?: string;
  repairs: number;
  /** Its result, or the start of its conversation, came from an earlier run. */
  reused?: ReuseKind;
  /** What the reused work cost in the run that did it. */
  saved?: Usage;
}

export interface RunChange extends FileChange {
  /** Unique along a chain of amends. */
  changeId: string;
  nodeId: StepId;
  /** Made by an earlier run, in a step that this one has not reached. */
  leftOver?: boolean;
}

/** `from` and `to` number the events at the command's start and end. */
export interface RunCommandChange extends CommandChange {
  nodeId: StepId;
  command: string;
  from: number;
  to: number;
  /** Its uncommitted content was then neither on disk nor in git. */
  lost: boolean;
}

export interface OpenCommand extends CommandRef {
  command: string;
  before: CheckpointId;
  seq: number;
  startedAt: number;
}

/** What an undo wrote, and what it took off the run's lists. */
export interface UndoRecord {
  restorations: Restoration[];
  changes: RunChange[];
  commandChanges: RunCommandChange[];
}

/** Plain data, so that it can cross to a webview or another process. */
export interface RunState {
  runId: string;
  /** The last event applied. */
  seq: number;
  origin?: RunOrigin;
  settings: RunSettings;
  status: RunStatus;
  reason?: StopReason;
  value?: Json;
  error?: ErrorData;
  /** For a rehearsal that has ended. */
  forecast?: Forecast;
  startedAt: number;
  updatedAt: number;
  /** Time spent in earlier sessions, and when the open one began. */
  activeMs: number;
  activeSince?: number;
  phase?: string;
  /** Distinct names, in the order first entered. */
  phases: string[];
  subagents: Record<StepId, Subagent>;
  steps: Record<StepId, StepState>;
  /** The keys of `steps`, oldest first. */
  stepIds: StepId[];
  asks: StatusCounts;
  sites: Record<SiteId, StatusCounts>;
  usage: Usage;
  logs: { message: string; at: number }[];
  reports: { item: Json; artifactId?: string }[];
  /** Every version of every artifact, oldest first. */
  artifacts: ArtifactVersion[];
  /** Every tool edit that has not been undone, oldest first. */
  changes: RunChange[];
  /** What else changed while its commands ran, and has not been undone. */
  commandChanges: RunCommandChange[];
  /** Commands with a checkpoint before them and none yet after. */
  openCommands: Record<string, OpenCommand>;
  /** Some command ran with no checkpoint before it. */
  uncheckpointed?: true;
  /** In the order of their creation. Look one up with `worktreeNamed`. */
  worktrees: Record<string, WorktreeState>;
  /** Ignored folders that were too large to copy into worktrees. */
  foldersLeftOut: string[];
  /** Those that can be taken back, oldest first. */
  undos: UndoRecord[];
  /** For an amended run: what its predecessors spent. */
  inherited?: { spent: Usage };
  /** The asks that came from the cache or from the predecessor, and what they once cost. */
  reused: { asks: number; saved: Usage };
  /** The run that amends this one. */
  successor?: string;
  /** The open ones. */
  questions: Question[];
  permissionRequests: PermissionRequest[];
  /** The first of each kind of action that subagents were not allowed. */
  refused: RefusedAction[];
  holes: OpenHole[];
  providerWaits: Record<StepId, ProviderWait>;
  stalled: boolean;
}

export function noCounts(): StatusCounts {
  return { queued: 0, running: 0, waiting: 0, completed: 0, failed: 0, unfinished: 0 };
}

export function totalOf(counts: StatusCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function pathsOf(changes: Pick<FileChange, "path">[]): string[] {
  return [...new Set(changes.map((change) => change.path))];
}

/** The edits of earlier runs' steps that this run has not carried over, and that none of its own has replaced. */
export function leftOverChanges({ changes }: Pick<RunState, "changes">): RunChange[] {
  const lastOwn = new Map(changes.flatMap(({ path, leftOver }, index) => (leftOver ? [] : [[path, index]])));
  return changes.filter(({ path, leftOver }, index) => leftOver && index > (lastOwn.get(path) ?? -1));
}

export function leftOverPaths(state: RunState): string[] {
  return pathsOf(leftOverChanges(state));
}

/** The files in which an edit of this run was made on top of one that it did not carry over. */
export function replacedPaths(state: RunState): string[] {
  const leftOver = new Set(leftOverChanges(state));
  return pathsOf(state.changes.filter((change) => change.leftOver && !leftOver.has(change)));
}

export function changeIdOf(runId: string, seq: number): string {
  return `${runId}/${seq}`;
}

export function emptyRunState(runId: string): RunState {
  return {
    runId,
    seq: 0,
    settings: DEFAULT_SETTINGS,
    status: "running",
    startedAt: 0,
    updatedAt: 0,
    activeMs: 0,
    phases: [],
    subagents: {},
    steps: {},
    stepIds: [],
    asks: noCounts(),
    sites: {},
    usage: noUsage(),
    reused: { asks: 0, saved: noUsage() },
    logs: [],
    reports: [],
    artifacts: [],
    changes: [],
    commandChanges: [],
    openCommands: {},
    worktrees: {},
    foldersLeftOut: [],
    undos: [],
    questions: [],
    permissionRequests: [],
    refused: [],
    holes: [],
    providerWaits: {},
    stalled: false,
  };
}
