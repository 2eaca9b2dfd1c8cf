import { conform } from "../base/validate";
import type { StepInput, Outcome } from "../protocol/events";
import { canonicalJson } from "../base/json";
import type { Reason } from "../protocol/reuse";
import type { JsonSchema } from "../base/schema";
import type { WorldCall } from "../protocol/world";
import { commandOf, type EarlierStep } from "./earlierWork";

/** Why a step cannot be reused whatever the workspace holds, given the result type that is now asked for. */
export function unfitness(step: EarlierStep, schema?: JsonSchema): Reason | undefined {
  if (step.kind === "call") {
    if (!step.outcome) return { kind: "cutOff" };
    const observed = step.moments.some((moment) => moment.saw?.length);
    return step.outcome.ok || (observed && !commandOf(step)) ? undefined : { kind: "failed" };
  }
  if (step.name === undefined) return { kind: "unnamed" };
  if (step.outcome?.ok === false) return { kind: "failed" };
  // An interrupted ask has been told the old form of its result.
  const fits = step.outcome
    ? !schema === !step.schema &&
      (!schema || conform(schema, step.outcome.value ?? null).violations.length === 0)
    : canonicalJson(schema ?? null) === canonicalJson(step.schema ?? null);
  return fits ? undefined : { kind: "typeChanged" };
}

/** Equal calls may differ in a command's options. */
export function optionsDiffer(step: EarlierStep, input: StepInput): boolean {
  const optionsOf = (call?: WorldCall) => canonicalJson(call?.args[2] ?? {});
  return (
    input.kind === "world" && input.call.op === "run" && optionsOf(commandOf(step)) !== optionsOf(input.call)
  );
}

/** The recorded outcome, with any defaults that the new type adds. */
export function outcomeAs(outcome: Outcome, schema: JsonSchema | undefined): Outcome {
  return outcome.ok && schema ? { ok: true, value: conform(schema, outcome.value ?? null).value } : outcome;
}
