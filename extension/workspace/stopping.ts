import type { LimitFunction } from "p-limit";
import { WorkflowError } from "../protocol/errors";

/** Adding a listener to a signal scans all its others, which is quadratic for ten thousand commands. */
const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

const stopped = () => new WorkflowError("Cancelled", "Stopped before it finished.");

export function throwIfStopped(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw stopped();
}

/** Returns the function that stops listening. */
export function onStop(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  const listeners = listenersBySignal.get(signal) ?? new Set();
  if (!listenersBySignal.has(signal)) {
    listenersBySignal.set(signal, listeners);
    signal.addEventListener("abort", () => listeners.forEach((each) => each()));
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Resolves to the function that frees the slot. A stop rejects at once, whoever holds the slots. */
export function takeSlot(slots: LimitFunction, signal: AbortSignal | undefined): Promise<() => void> {
  return new Promise((resolve, reject) => {
    throwIfStopped(signal);
    const stopListening = onStop(signal, () => reject(stopped()));
    void slots(async () => {
      stopListening();
      if (!signal?.aborted) await new Promise<void>((release) => resolve(release));
    });
  });
}
