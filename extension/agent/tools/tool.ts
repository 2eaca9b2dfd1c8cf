import type { JsonObject } from "../../base/json";
import type { ToolSpec } from "../../protocol/model";
import type { JsonSchema } from "../../base/schema";
import type { Observation } from "../../protocol/world";
import type { World } from "../../workspace/world";
import type { ActiveAsk } from "../activeAsk";
import type { Need } from "../permissions/permissionPrompts";
import type { AgentDeps } from "../ports";
import { providerParameters } from "../../models/providerSchema";
import type { Questions } from "../questions";
import type { Conversation } from "../conversation/conversation";
import type { ToolResultEntry, Turn } from "../conversation/turn";
import { conform, describeViolations } from "../../base/validate";

export type ResultNotes = Pick<
  ToolResultEntry,
  "shown" | "image" | "output" | "changed" | "cleared" | "guarded"
>;

/** All that the tools which only look need. */
export interface ReadingContext {
  world: World;
  stop: AbortSignal;
  /** Longer output is clipped in the middle, so a tool that can page should. */
  maxBytes: number;
  /** Add to it what the result depends on. It is kept even if the tool then fails. */
  saw: Observation[];
  /** Rejects, in words for the model, unless the user agrees. */
  permit: (need: Need) => Promise<void>;
  /** Adds to the result's record. It is kept even if the tool then fails. */
  annotate?: (notes: ResultNotes) => void;
}

export interface ToolContext extends ReadingContext {
  deps: AgentDeps;
  active: ActiveAsk;
  conversation: Conversation;
  turn: Turn;
  annotate: (notes: ResultNotes) => void;
  questions: Questions;
  seesImages: boolean;
  /** Puts on disk that a side effect is about to start. */
  announce: () => Promise<void>;
  /** Announces a command, and runs it between two checkpoints. */
  watched: <Result>(command: string, work: () => Promise<Result>) => Promise<Result>;
}

export interface Tool<Context = ToolContext> {
  spec: ToolSpec;
  /** The message of whatever it throws goes to the model. */
  run: (input: JsonObject, context: Context) => Promise<string>;
}

export function defineTool<Input, Context = ToolContext>(definition: {
  name: string;
  description: string;
  properties: Record<keyof Input, JsonSchema>;
  required: (keyof Input & string)[];
  run: (input: Input, context: Context) => Promise<string>;
}): Tool<Context> {
  const { name, description, properties, required, run } = definition;
  const schema: JsonSchema = { type: "object", properties, required };
  return {
    spec: { name, description, inputSchema: providerParameters(schema as JsonObject) },
    async run(input, context) {
      const { value, violations } = conform(schema, input);
      if (violations.length > 0)
        throw new Error(`Bad arguments for ${name}:\n${describeViolations(violations)}`);
      return run(value as Input, context);
    },
  };
}

/** As many of the lines as fit, and at least one. */
export function linesThatFit(lines: string[], maxBytes: number): string[] {
  // Leaves room for a note on what follows.
  let left = maxBytes - 200;
  const over = lines.findIndex((line) => (left -= Buffer.byteLength(line) + 1) < 0);
  return over < 0 ? lines : lines.slice(0, Math.max(1, over));
}
