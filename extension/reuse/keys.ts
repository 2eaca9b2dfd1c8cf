import { sha256 } from "../base/hash";
import { canonicalJson, isJsonObject } from "../base/json";
import type { JsonSchema } from "../base/schema";
import type { StepId, StepInput, Subagent } from "../protocol/events";
import type { WorldCall } from "../protocol/world";

export const fingerprint = (value: unknown) => sha256(canonicalJson(value ?? null)).slice(0, 32);

/** The parts of an ask's key, kept apart so that a plan can say which one changed. */
export interface AskParts {
  name?: string;
  persona: string;
  instructions: string;
  schema: string;
  /** No part of the key: its subagent, and how many asks that had before. */
  place: string;
}

/**
 * Names a run's steps by what they ask for, never by their place in the script, so code may move freely.
 * Equal steps are numbered in the order in which they are shown here, so three voters keep three votes.
 */
export class Keys {
  private readonly counts = new Map<string, number>();
  /** Each subagent's latest ask, with the digest of its transcript once it has ended. */
  private readonly latest = new Map<StepId, { key: string; turn: number; digest?: string }>();

  /** The model is no part of it. The cache adds that, and an amend keeps answers when another takes over. */
  ofAsk(
    { actorId, name, sharesName, persona }: Subagent,
    input: { instructions: string; files?: string[] },
    schema?: JsonSchema,
  ) {
    const task = input.files ? [input.instructions, input.files] : input.instructions;
    const { key: after, digest, turn = 0 } = this.latest.get(actorId) ?? {};
    const [who, instructions, type] = [{ ...persona, model: undefined }, task, schema].map(fingerprint) as [
      string,
      string,
      string,
    ];
    const key = this.numbered([name, who, instructions, type, after, digest]);
    this.latest.set(actorId, { key, turn: turn + 1 });
    const place = JSON.stringify([name === undefined || sharesName ? [actorId] : name, turn]);
    return { key, parts: { name, persona: who, instructions, schema: type, place } satisfies AskParts };
  }

  /** Must come before the subagent's next ask, whose key covers the conversation so far. */
  endAsk(actorId: StepId, digest: string): void {
    this.latest.get(actorId)!.digest = digest;
  }

  /** A read, a command, a question or a hole. */
  of(input: StepInput, schema?: JsonSchema): string {
    return this.numbered([input.kind === "world" ? essenceOf(input.call) : input, schema]);
  }

  private numbered(parts: unknown[]): string {
    const key = fingerprint(parts);
    const number = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, number);
    return `${key}#${number}`;
  }
}

/** Marking a command as repeatable, or giving it an output for rehearsals, does not change what it does. */
function essenceOf(call: WorldCall): unknown {
  if (call.op !== "run") return call;
  const [program, args, options] = call.args;
  return [
    program,
    args ?? [],
    { ...(isJsonObject(options) && options), repeatable: undefined, rehearsal: undefined },
    ...(call.worktree === undefined ? [] : [call.worktree]),
  ];
}
