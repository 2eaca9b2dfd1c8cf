import { isJsonObject, type JsonObject, parseJson } from "../base/json";
import type { ToolCall } from "../protocol/model";
import type { Violation } from "../base/schema";

/** Undefined if the arguments were broken. The editor hands broken ones over as `{}`. */
export function inputOf(call: ToolCall, needsFields: boolean): JsonObject | undefined {
  const input = parseJson(call.json.trim() || "{}");
  return isJsonObject(input) && (!needsFields || Object.keys(input).length > 0) ? input : undefined;
}

export const BROKEN_JSON: Violation = {
  path: "$",
  expected: "a complete JSON object of arguments",
  got: "JSON that was broken or cut off",
};
