import type { ArtifactVersion, Outcome, StepId } from "../../protocol/events";
import type { PlannedStep, Reason } from "../../protocol/reuse";
import type { RunnableScript, SiteId } from "../../protocol/script";
import type { Permissions } from "../../protocol/settings";
import { noUsage, type Usage } from "../../protocol/usage";
import type { Observation } from "../../protocol/world";
import { type AskParts, fingerprint } from "../keys";
import type { Chain } from "./chain";
import type { CarriedWork } from "../../protocol/worktrees";

/**
 * A point in a chain of amends: a run's `seq`, plus the time at which the run began. So the times of
 * different runs can be compared, and a step that is carried over keeps the times at which it really ran.
 */
export type Time = number;

/** A step looked at the workspace, somewhere between these two times. */
export interface Sighting {
  from: Time;
  at: Time;
  /** A command saw everything. Remote-tracking refs matter only to some. */
  seen: Observation | { kind: "command"; remotes: boolean };
}

/** What a run tells or grants all its subagents, as fingerprints. */
export interface AskContext {
  instructions?: string;
  tools: string;
  /** Left out for an ask that tried no command. */
  commands?: string;
}

export interface EarlierStep {
  key: string;
  /** Absent for a step that the predecessor handed on. */
  nodeId?: StepId;
  kind: PlannedStep["kind"];
  label: string;
  saw: Sighting[];
  /** The times of its writes in the chain. */
  wrote: Time[];
  /** Its edits, with the left-over ones that the user kept for it. */
  changeIds: string[];
  /** When it was last carried over. What others changed before then has been allowed for. */
  checkedAt?: Time;
  /** The start of the first run that ended without reaching it. That run's writes are not part of its past. */
  unreachedSince?: Time;
  /** When a command of its last failed. */
  failedAt?: Time;
  /** Why it cannot be carried over, whatever the workspace holds. */
  unfit?: Reason;
  /** False if it was interrupted. */
  ended: boolean;
  /** Left out for a read that the workspace can still answer. */
  outcome?: Outcome;
  /** Of an ask's transcript, or of a read's outcome. */
  digest?: string;
  /** For an answer: the digest of the artifacts that the person could look at. */
  shown?: string;
  usage: Usage;
  /** For a step in a worktree: the digest of what that held before it, and what it held afterwards. */
  worktree?: { name: string; before: string; work: CarriedWork };
  ask?: AskParts & {
    context: AskContext;
    /** It may hold something that took a permission to see. */
    guarded?: true;
    /** The blob that holds its transcript, and those that this refers to. */
    transcript?: string;
    longTexts?: string[];
  };
}

/** A command that the script started in some run of the chain, and did not mark as repeatable. */
export interface StartedCommand {
  key: string;
  program: string;
  /** As it ran, and as the script wrote it. */
  line: string;
  written?: string;
}

/** All that a successor needs of earlier runs, so that they can be deleted. */
export interface History {
  /** In the order in which they ended. */
  steps: EarlierStep[];
  chain: Chain;
  commands: StartedCommand[];
  /** A command did not see these, since editing the script is how a run is amended. */
  scriptPaths: string[];
  runIds: string[];
}

export function contextOf(settings: Permissions, instructions: string | undefined): AskContext {
  return {
    instructions,
    tools: fingerprint([settings.readOnly, settings.externalTools.toSorted()]),
    commands: fingerprint(settings.allowedCommands.toSorted()),
  };
}

/** A run in journal format 1 read only AGENTS.md, so its hash is just the first part of one of today's. */
export function areSameInstructions(then = "", now = ""): boolean {
  return then.split(",").every((hash) => hash === now || now.startsWith(`${hash} `));
}

/** Of the files and Markdown that have been published. Undefined if there are none. */
export function digestOfArtifacts(artifacts: ArtifactVersion[]): string | undefined {
  const contents = artifacts.flatMap(({ artifactId, hash, spec }) => (spec ? [] : `${artifactId} ${hash}`));
  return contents.length > 0 ? fingerprint(contents.sort()) : undefined;
}

export function blankStep(kind: EarlierStep["kind"]): EarlierStep {
  return { key: "", kind, label: "", saw: [], wrote: [], changeIds: [], ended: false, usage: noUsage() };
}

/** Each command site's arguments, as the script wrote them. */
export function writtenCommands({ commands }: RunnableScript): Map<SiteId, string> {
  return new Map(
    commands.map(({ siteId, program, args, cwd, env }) => [
      siteId,
      fingerprint(cwd || env ? [program, args, cwd, env] : [program, args]),
    ]),
  );
}
