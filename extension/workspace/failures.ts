import { messageOf } from "../base/errors";
import { WorkflowError } from "../protocol/errors";
import type { Observation } from "../protocol/world";

const observations = new WeakMap<object, Observation[]>();

/** Something could not be saved, as on a full disk. No step can mend that, so the run stops. */
export class StorageFailure extends Error {
  constructor(what: string, cause: unknown) {
    super(`${what} (${messageOf(cause)}). Put that right, then resume.`);
  }
}

/** A step that fails has still learnt something, such as that a file is missing, and may act on it. */
export function observationsOf(error: unknown): Observation[] {
  return (error instanceof Error && observations.get(error)) || [];
}

export function driverError(message: string, saw?: Observation[]): WorkflowError {
  const error = new WorkflowError("DriverError", message);
  if (saw) observations.set(error, saw);
  return error;
}

export function capExceeded(message: string): WorkflowError {
  return new WorkflowError("WorldReadCapExceeded", message);
}

/** Words a system error as "Cannot <action>: <cause>", and lets ours through. */
export function cannot(action: string, error: unknown): WorkflowError {
  return error instanceof WorkflowError ? error : driverError(`Cannot ${action}: ${messageOf(error)}`);
}
