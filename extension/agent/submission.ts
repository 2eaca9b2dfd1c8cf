import type { Ask } from "../protocol/ask";
import { canonicalJson, type JsonObject, parseJson } from "../base/json";
import type { ToolCall, ToolSpec } from "../protocol/model";
import type { JsonSchema } from "../base/schema";
import { BROKEN_CALL } from "./conversation/prompts";
import { providerSchema } from "../models/providerSchema";
import { BROKEN_JSON, inputOf } from "./toolInput";
import { SUBMIT } from "./conversation/turn";
import { conform, type Conformed, describeViolations } from "../base/validate";

const MAX_VIOLATIONS = 25;

export interface ResultForm {
  tool?: ToolSpec;
  /** Follows the instructions. */
  format?: string;
}

/** The tool depends on the subagent and not on the ask, because a changed tool empties the prompt cache. */
export function resultForm({ schema, submit }: Ask): ResultForm {
  const declared = submit.kind === "mono" ? submit.schema : undefined;
  const fits = declared && (!schema || canonicalJson(schema) === canonicalJson(declared));
  const fixed = fits ? providerSchema(declared as JsonObject) : undefined;
  const tool = submitTool(
    fixed?.schema ?? { description: "A value of the JSON Schema given with the task." },
  );
  if (!schema) {
    if (submit.kind === "untyped") return {};
    return { tool, format: `Answer this task with your final reply, as text. Do not call ${SUBMIT}.` };
  }
  const spelledOut = fixed?.faithful
    ? ""
    : ` The result must fit this JSON Schema:\n${JSON.stringify(schema)}`;
  return { tool, format: `Finish this task by calling ${SUBMIT}.${spelledOut}` };
}

function submitTool(result: JsonObject): ToolSpec {
  return {
    name: SUBMIT,
    description: "Hands the task's result to the script and ends the task. Call it when the work is done.",
    inputSchema: { type: "object", properties: { result }, required: ["result"] },
  };
}

/** Accepts what the model plainly meant, since each rejection costs a request. */
export function judge(call: ToolCall, schema: JsonSchema = { type: "string" }): Conformed {
  const input = inputOf(call, true);
  if (!input) return { value: null, violations: [BROKEN_JSON] };
  const readings = input.result === undefined ? [] : [input.result];
  const unquoted = typeof input.result === "string" ? parseJson(input.result) : undefined;
  if (unquoted !== undefined) readings.push(unquoted);

  let judged: Conformed | undefined;
  for (const reading of readings) {
    judged = conform(schema, reading);
    if (judged.violations.length === 0) return judged;
  }
  // The fields may have been given directly, without `result` around them.
  const bare = conform(schema, input);
  const isBare = bare.violations.length === 0 && schema.properties?.result;
  const { value, violations } = isBare || !judged ? bare : judged;
  return { value, violations: violations.slice(0, MAX_VIOLATIONS) };
}

export function rejection({ violations }: Conformed, ask: Ask): string {
  if (!ask.schema) return "This task takes no submitted result. Give your answer as text in your reply.";
  if (violations[0] === BROKEN_JSON) return BROKEN_CALL;
  return [
    "The result was rejected ($ is the value of `result`):",
    describeViolations(violations),
    `Call ${SUBMIT} again with the whole result, corrected. Keep your real findings; do not put in placeholders.`,
  ].join("\n");
}
