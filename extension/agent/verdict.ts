import type { TranscriptEntry } from "../protocol/agentEvents";
import type { Ask } from "../protocol/ask";
import type { ErrorData } from "../protocol/errors";
import type { Outcome } from "../protocol/events";
import { CUT_OFF, NUDGE_TO_ANSWER, NUDGE_TO_SUBMIT, OUT_OF_ROUNDS, REPEATING } from "./conversation/prompts";
import { judge } from "./submission";
import { SUBMIT, type Turn } from "./conversation/turn";
import { describeViolations } from "../base/validate";

export const MAX_REPAIRS = 3;
const MAX_NUDGES = 1;
const MAX_MISHAPS = 3;
/** Rounds in a row that bring nothing new: the subagent is warned after the first number, and fails at the second. */
const REPEATS = { warned: 2, failed: 5 };

export type Notice = Extract<TranscriptEntry, { kind: "notice" }>;

/** Once no call is pending: the ask's outcome, or something to tell the model, or neither. */
export function verdictOn(turn: Turn, { schema, subagent }: Ask): Outcome | Notice | undefined {
  const fail = (error: ErrorData): Outcome => ({ ok: false, error: { finalText: turn.text, ...error } });
  if (turn.accepted) return { ok: true, value: judge(turn.accepted, schema).value };

  const rejected = turn.rejected.at(-1);
  if (rejected && turn.rejected.length > MAX_REPAIRS) {
    const { violations } = judge(rejected, schema);
    return fail({
      code: "ValidationFailed",
      message: `The subagent's result still did not fit its type after ${MAX_REPAIRS} repairs:\n${describeViolations(violations)}`,
      violations,
      // The work is often sound, and all in the rejected result.
      finalText: `${turn.text}\n\n${rejected.json}`.trim(),
    });
  }
  if (turn.mishaps > MAX_MISHAPS) {
    const message = `The model's reply was cut off or unusable ${turn.mishaps} times in a row. Ask it for less at once.`;
    return fail({ code: "DriverError", message });
  }

  const { maxRounds = Infinity } = subagent.persona;
  if (turn.rounds > maxRounds) {
    const message = `The subagent gave no answer within its maxRounds of ${maxRounds}, even when told to.`;
    return fail({ code: "ResultNotSubmitted", message });
  }
  if (turn.rounds === maxRounds && turn.last?.kind === "toolResult")
    return { kind: "notice", text: OUT_OF_ROUNDS, nudge: true };

  const repeats = turn.last?.kind === "toolResult" ? turn.repetition.rounds : 0;
  if (repeats >= REPEATS.failed) {
    const message = `The subagent repeated its calls ${repeats} times in a row, with the same results, even when told to stop.`;
    return fail({ code: "NoProgress", message });
  }
  // A result that keeps being rejected has a limit, and a message, of its own.
  const wasRejected = turn.last?.kind === "toolResult" && turn.last.callId === rejected?.id;
  if (repeats === REPEATS.warned && !wasRejected) return { kind: "notice", text: REPEATING, repeats: true };

  if (turn.last?.kind !== "reply") return undefined;
  if (turn.last.truncated) return { kind: "notice", text: CUT_OFF };
  const answered = !schema && turn.last.text.trim() !== "";
  if (!answered && turn.nudges < MAX_NUDGES) {
    return { kind: "notice", text: schema ? NUDGE_TO_SUBMIT : NUDGE_TO_ANSWER, nudge: true };
  }
  if (!schema) return { ok: true, value: turn.text };
  return fail({
    code: "ResultNotSubmitted",
    message: `The subagent ended without calling ${SUBMIT}, even after a reminder.`,
  });
}
