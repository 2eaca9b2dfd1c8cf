import type { ErrorData } from "../../../protocol/errors";
import type { ScriptStart } from "../../../protocol/wire";

export const SCRIPT_FILENAME = "workflow.js";
const SCRIPT_FRAME = /workflow\.js:(\d+):\d+/;

const origins = new WeakMap<object, ErrorData>();

/** The plain `Error` that a script catches. */
export function scriptError(data: ErrorData): Error {
  const name = data.code === "ChannelClosed" ? "ChannelClosed" : "WorkflowError";
  const error = Object.assign(new Error(data.message), data, { name });
  origins.set(error, data);
  return error;
}

/** Whatever a script threw, as the run's error. Only errors of ours keep their code. */
export function describeThrown(thrown: unknown, { sourceLines, calledLines }: ScriptStart): ErrorData {
  if (!(thrown instanceof Error)) {
    return { code: "DriverError", message: `The script threw ${show(thrown)}` };
  }
  const frame = SCRIPT_FRAME.exec(String(thrown.stack));
  const line = frame ? sourceLines[Number(frame[1]) - 1] : undefined;
  const called = frame && calledLines?.[Number(frame[1]) - 1];
  const message =
    (thrown.name === "Error" ? String(thrown.message) : String(thrown)) + (called ? ` (${called})` : "");
  return { line, ...(origins.get(thrown) ?? { code: "DriverError", message }) };
}

function show(value: unknown): string {
  try {
    return JSON.stringify(value) ?? String(value);
  } catch {
    return `a value of type ${typeof value}`;
  }
}
