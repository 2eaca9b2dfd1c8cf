import { WorkflowError } from "../../protocol/errors";
import type { StepId, StepInput, RunEvent } from "../../protocol/events";
import type { Json } from "../../base/json";
import type { Delivery } from "../../protocol/wire";
import { fnv1a } from "../../base/fnv";

/** It only catches a script that strays on replay, so it need not resist collisions. */
export function hashInput(args: Json[]): string {
  return fnv1a(JSON.stringify(args)).toString(16);
}

/** The recorded results, in the order in which they first settled. */
export function recordedResults(history: readonly RunEvent[]): Delivery[] {
  return history
    .filter((event) => event.type === "node-settled")
    .map(({ nodeId, outcome, budget }) => ({ nodeId, outcome, budget }));
}

type Repeatable = "log" | "phase-entered" | "report" | "actor-created" | "worktree-created";

/**
 * What a script did before, to check it against as it runs again. Given the same results in the same
 * order, it makes the same calls in the same order, so what is recorded is always a prefix of them.
 */
export class Replay {
  readonly parkedHoles: StepId[] = [];
  private readonly inputHashes = new Map<StepId, string>();
  private readonly settled = new Set<StepId>();
  private readonly repeats: Record<Repeatable, number> = {
    log: 0,
    "phase-entered": 0,
    report: 0,
    "actor-created": 0,
    "worktree-created": 0,
  };

  constructor(history: readonly RunEvent[]) {
    for (const event of history) {
      if (event.type in this.repeats) this.repeats[event.type as Repeatable]++;
      if (event.type !== "node-queued" && event.type !== "node-settled") continue;
      if (event.inputHash !== undefined) this.inputHashes.set(event.nodeId, event.inputHash);
      if (event.type === "node-settled") this.settled.add(event.nodeId);
      else if (event.input.kind === "hole") this.parkedHoles.push(event.nodeId);
    }
  }

  /** Whether the script has reached every step that has a recorded result. */
  get caughtUp(): boolean {
    return this.settled.size === 0;
  }

  /** Whether the next event of this type is already in the journal. */
  isRepeat(type: Repeatable): boolean {
    return this.repeats[type]-- > 0;
  }

  /** Checks a step against its record. True if its result is recorded too. */
  reach(nodeId: StepId, inputHash: string, kind: StepInput["kind"]): boolean {
    const recorded = this.inputHashes.get(nodeId);
    if (recorded === undefined) return false;
    this.inputHashes.delete(nodeId);
    if (recorded === inputHash) return this.settled.delete(nodeId);
    throw new WorkflowError(
      "InputHashMismatch",
      `Cannot replay: the ${kind} step ${nodeId} has other input than it had when it was recorded. ` +
        `The script depends on something beside its args and results, such as the time zone. ` +
        `Amend the run to keep the work that still applies.`,
    );
  }
}
