import { projectInstructions } from "../agent/conversation/projectInstructions";
import type { Step } from "../runtime/engine/scriptReader";
import type { Subagent, StepId } from "../protocol/events";
import { groupBy } from "../base/groupBy";
import type { JsonSchema } from "../base/schema";
import type { Permissions } from "../protocol/settings";
import { sha256 } from "../base/hash";
import type { World } from "../workspace/world";
import { unfitness } from "./fitness";
import {
  type AskContext,
  subagentIdentity,
  permissionsKey,
  askKey,
  callKey,
  type EarlierWork,
  type EarlierAsk,
  type EarlierCall,
} from "./earlierWork";

export async function contextOf(world: World, settings: Permissions): Promise<Required<AskContext>> {
  return {
    permissions: permissionsKey(settings),
    projectInstructions: sha256(await projectInstructions(world)),
  };
}

/** Finds the earlier step that a new one may stand for. Sites play no part, so code may move freely. */
export class Matcher {
  private readonly asks: Map<string, EarlierAsk[]>;
  private readonly asksByOwner: Map<string, EarlierAsk[]>;
  private readonly calls: Map<string, EarlierCall[]>;
  private readonly callCounts = new Map<string, number>();
  private readonly callOfStep = new Map<StepId, EarlierCall | undefined>();

  constructor(
    { steps }: EarlierWork,
    private readonly context: AskContext,
  ) {
    const asks = steps.filter((step) => step.kind === "ask");
    this.asks = groupBy(asks, askKey);
    this.asksByOwner = groupBy(asks, (ask) => ownerKey(ask.name, ask.instructions));
    this.calls = groupBy(
      steps.filter((step) => step.kind === "call"),
      (step) => callKey(step.input),
    );
  }

  /** The nth call matches the nth equal one. Every call must be shown to this, replayed ones too. */
  callFor({ nodeId, input }: Step): EarlierCall | undefined {
    if (input.kind !== "world" && input.kind !== "question") return undefined;
    if (!this.callOfStep.has(nodeId)) {
      const key = callKey(input);
      const count = this.callCounts.get(key) ?? 0;
      this.callCounts.set(key, count + 1);
      this.callOfStep.set(nodeId, this.calls.get(key)?.[count]);
    }
    return this.callOfStep.get(nodeId);
  }

  askFor(
    subagent: Subagent,
    instructions: string,
    after: string | undefined,
    schema?: JsonSchema,
  ): EarlierAsk | undefined {
    const key = askKey({ ...this.context, ...subagentIdentity(subagent), instructions, after });
    return this.asks.get(key)?.find((ask) => !unfitness(ask, schema));
  }

  /** The earlier asks whose place a live one takes. Each is given once. */
  takeReplaced(subagent: Subagent, instructions: string): EarlierAsk[] {
    const key = ownerKey(subagent.name, instructions);
    const replaced = this.asksByOwner.get(key) ?? [];
    this.asksByOwner.delete(key);
    return replaced;
  }
}

function ownerKey(name: string | undefined, instructions: string): string {
  return JSON.stringify(name === undefined ? [null, instructions] : [name]);
}
