import { Refusal } from "../protocol/errors";
import type { Launch } from "../runs/api";

/** A question with two answers, already in the user's language. */
export interface Confirmation {
  /** A host may hold a standing answer for a topic, such as a flag. */
  topic: "resume" | "repeatCommands" | "budget" | "undo" | "delete" | "save" | "answer";
  question: string;
  /** The files or commands that it is about. */
  items?: string[];
  detail: string;
  /** The label of the button that agrees. */
  action: string;
  /** For a resume: the terms on which the run goes on. */
  launch?: Launch;
}

export interface CodeReview {
  title: string;
  /** The label of the button that approves. */
  action: string;
  source: string;
  /** For code that is added to a script: the script without it, the code alone, and where it starts. */
  addition?: { before: string; code: string; line?: number };
  /** The command lines that the user has not approved before. */
  commands: string[];
}

/** The port through which use cases ask the user. Each method resolves on a yes, and otherwise rejects. */
export interface Person {
  confirm(confirmation: Confirmation): Promise<void>;
  approveCode(review: CodeReview, signal?: AbortSignal): Promise<void>;
}

/** The user said no. */
export class Declined extends Refusal {
  constructor() {
    super("Not approved, so nothing was done.");
  }
}

/** Undefined if the user said no. */
export function unlessDeclined<Result>(work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof Declined) return undefined;
    throw error;
  });
}
