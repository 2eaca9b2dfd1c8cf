import { sha256 } from "../base/hash";
import { canonicalJson, isJsonObject } from "../base/json";
import type { JsonSchema } from "../base/schema";
import type { StepInput, Subagent } from "../protocol/events";
import type { WorldCall } from "../protocol/world";

export const fingerprint = (value: unknown) => sha256(canonicalJson(value ?? null)).slice(0, 32);

/** An ask, as the next ask of its subagent knows it. */
export interface PreviousAsk {
  key: string;
  /** Of its transcript. */
  digest: string;
}

/** The parts of an ask's key, kept apart so that a plan can say which one changed. */
export interface AskParts {
  name?: string;
  persona: string;
  instructions: string;
  schema: string;
}

/** The model is no part of it. The cache adds that, and an amend keeps answers when another takes over. */
export function askParts(
  { name, persona }: Omit<Subagent, "actorId">,
  instructions: string,
  schema?: JsonSchema,
): AskParts {
  return {
    name,
    persona: fingerprint({ ...persona, model: undefined }),
    instructions: fingerprint(instructions),
    schema: fingerprint(schema),
  };
}

/**
 * Names a run's steps by what they ask for, never by their place in the script, so code may move freely.
 * Equal steps are numbered in the order in which they are shown here, so three voters keep three votes.
 */
export class Keys {
  private readonly counts = new Map<string, number>();

  ofAsk(parts: AskParts, previous: PreviousAsk | undefined): string {
    return this.numbered([parts, previous?.key, previous?.digest]);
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

/** Marking a command as repeatable does not change what it does. */
function essenceOf(call: WorldCall): unknown {
  if (call.op !== "run") return call;
  const [program, args, options] = call.args;
  return [program, args ?? [], { ...(isJsonObject(options) && options), repeatable: undefined }];
}
