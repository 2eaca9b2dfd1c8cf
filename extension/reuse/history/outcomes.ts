import type { Outcome } from "../../protocol/events";
import { fingerprint } from "../keys";

/** A failure's line may move without the failure changing. */
export const outcomeDigest = (outcome: Outcome) =>
  fingerprint(outcome.ok ? [outcome.value] : outcome.error.message);

/** Of a command of the script. */
export const hasFailed = (outcome: Outcome) =>
  !outcome.ok || (outcome.value as { exitCode: number }).exitCode !== 0;
