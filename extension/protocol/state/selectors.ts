// Questions about a run that several views ask. Each is answered here, so that the views agree.
import type { PermissionRequest, Question } from "../agentEvents";
import type { ArtifactVersion, OpenHole } from "../events";
import { type FileChange, isRepeatable, type WorldCall } from "../world";
import { leftOverPaths, pathsOf, type RunState, type StepState } from "./runState";
import type { RunSummary } from "./summary";

const ID_PREFIX = "dwfrun-";

export function shortId(runId: string): string {
  return runId.slice(ID_PREFIX.length, ID_PREFIX.length + 8);
}

/** A person names a run by any start of its id, with or without the prefix. */
export function isNamedBy(runId: string, given: string): boolean {
  return given !== "" && runId.startsWith(given.startsWith(ID_PREFIX) ? given : ID_PREFIX + given);
}

/**
 * An amend stops a live run before it creates the successor, and may fail in between. So it is the successor
 * that rules out a resume, not the reason for the stop. A rehearsal's "budget" is a fixed cap on its steps.
 */
export function canResume({ status, reason, successor, rehearsal, damage }: RunSummary): boolean {
  return status === "stopped" && !successor && !damage && !(rehearsal && reason === "budget");
}

/** It completed or failed, where a stopped run may yet go on. */
export function hasEnded({ status }: Pick<RunState, "status">): boolean {
  return status === "completed" || status === "errored";
}

/** It stopped at its budget, so a resume must raise that or it would stop again. */
export function needsBudget(run: RunSummary): boolean {
  return canResume(run) && run.reason === "budget";
}

/** A rehearsal's answers are samples, so they are never reused. */
export function canAmend({ rehearsal, damage }: RunSummary): boolean {
  return !rehearsal && !damage;
}

/** The script's commands that were started and have no result. A resume would repeat them, which is safe only if they are `repeatable`. */
export function cutOffCommands({ steps }: RunState): WorldCall[] {
  return Object.values(steps).flatMap(({ input, outcome, timeline }) =>
    input.kind === "world" &&
    input.call.op === "run" &&
    !outcome &&
    !isRepeatable(input.call) &&
    timeline.some(({ status }) => status === "running")
      ? [input.call]
      : [],
  );
}

/** An amend builds on a run's newest successor, which may no longer have the ask. */
export function canAskAgain({ origin, successor }: RunState, { input, outcome }: StepState): boolean {
  const isAsked = input.kind === "ask" || (input.kind === "question" && input.pick !== "stop");
  return isAsked && outcome !== undefined && !origin?.rehearsal && !successor;
}

/** Whether or not the script caught the failure. */
export function failedSteps({ steps }: RunState): (StepState & { message: string })[] {
  return Object.values(steps).flatMap((step) =>
    step.outcome?.ok === false ? { ...step, message: step.outcome.error.message } : [],
  );
}

/** One entry for each hole, however many branches wait at it. One fill serves them all. */
export function openHoles({ holes }: RunState): OpenHole[] {
  return [...new Map(holes.map((hole) => [hole.holeId, hole])).values()];
}

/** What a person can answer. */
export type Need = Question | PermissionRequest;
export const needsOf = (state: RunState): Need[] => [...state.questions, ...state.permissionRequests];
export const idOf = (need: Need) => ("questionId" in need ? need.questionId : need.requestId);

/** The latest version of each artifact, the primary one first. */
export function latestArtifacts({ artifacts }: RunState): ArtifactVersion[] {
  const primaryId = artifacts.find(({ primary }) => primary)?.artifactId;
  const latest = new Map(artifacts.map((artifact) => [artifact.artifactId, artifact]));
  return [...latest.values()].sort(
    (a, b) => Number(b.artifactId === primaryId) - Number(a.artifactId === primaryId),
  );
}

export interface NetChange extends FileChange {
  how: "added" | "removed" | "modified";
}

/** For each file, from before the first edit to after the last. What an earlier run left counts only if named. */
export function netChanges({ changes }: RunState, only?: string[]): NetChange[] {
  const named = only && new Set(only);
  const byPath = new Map<string, FileChange>();
  for (const change of changes.filter(({ path, leftOver }) => named?.has(path) ?? !leftOver))
    byPath.set(change.path, { ...(byPath.get(change.path) ?? change), after: change.after });
  return [...byPath.values()]
    .filter(({ before, after }) => before !== after)
    .map((change): NetChange => ({
      ...change,
      how: change.before === null ? "added" : change.after === null ? "removed" : "modified",
    }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Left-over edits are offered for undo only once the run has ended with no successor. Until then they may yet be reused. */
export function leftOversToOffer(state: RunState): string[] {
  return hasEnded(state) && !state.successor ? leftOverPaths(state) : [];
}

export interface UndoScope {
  /** Only these files. */
  paths?: string[];
  /** Only the edits that earlier runs made in steps that this one did not reuse, and none of its own. */
  leftOver?: boolean;
  /** Also what changed while commands ran. */
  commands?: boolean;
}

/** By default an undo covers every edit that the run holds, those that it inherited included. */
export function pathsToUndo(state: RunState, { paths, leftOver, commands }: UndoScope = {}): string[] {
  const covered = leftOver
    ? leftOverPaths(state)
    : pathsOf([...state.changes, ...(commands ? state.commandChanges : [])]);
  const named = paths && new Set(paths);
  return covered.filter((path) => named?.has(path) ?? true);
}
