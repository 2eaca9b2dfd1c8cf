import { messageOf } from "../base/errors";
import type { Violation } from "../base/schema";

export type ErrorCode =
  | "ValidationFailed"
  | "ResultNotSubmitted"
  | "ContextLimit"
  | "NoProgress"
  | "Timeout"
  | "Cancelled"
  | "DriverError"
  | "WorldReadCapExceeded"
  | "ChannelClosed"
  | "ChannelDeadlock"
  | "ScriptStalled"
  | "ArtifactSourceMissing"
  | "ArtifactPathOutsideWorkspace"
  | "ArtifactTooLarge"
  | "ArtifactStoreUnavailable"
  | "ArtifactVersionCapExceeded"
  | "ArtifactKindMismatch"
  | "ArtifactCapExceeded"
  | "ArtifactPrimaryConflict"
  | "ArtifactSpecInvalid"
  | "ArtifactRedeclared"
  | "ArtifactUndeclared"
  | "ReportCapExceeded"
  | "DuplicateActorName"
  | "InputHashMismatch"
  | "UnknownActor"
  | "MissingAskSpec"
  | "ProviderStop"
  | "BudgetReached"
  | "CommandUndecided"
  | "LeftOverUndecided"
  | "Unanswered"
  | "Interrupted";

/** An error as it is journalled and as a script catches it. */
export interface ErrorData {
  code: ErrorCode;
  message: string;
  violations?: Violation[];
  finalText?: string;
  /** The author's line, for an error thrown in the script. */
  line?: number;
}

export class WorkflowError extends Error {
  override name = "WorkflowError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** A request that was turned down with nothing changed. The message says what to do instead. */
export class Refusal extends Error {
  override name = "Refusal";
  /** The same without the ids and codes that programs and models need, for a person in the editor. */
  plain?: string;

  inPlainWords(plain: string): this {
    this.plain = plain;
    return this;
  }
}

export function errorData(error: unknown): ErrorData {
  return { code: error instanceof WorkflowError ? error.code : "DriverError", message: messageOf(error) };
}
