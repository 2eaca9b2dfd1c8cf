// What changes under an open panel must not be approved by a click that was meant for what it showed before.
import { useEffect, useState } from "preact/hooks";
import { useKept } from "../host";

/** Longer than it takes a person to finish a click that they have decided on. */
const SETTLING_MS = 1000;

/** False for a moment after `value` changes. */
export function useSettled(value: string): boolean {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled === value;
}

export interface UnseenChange {
  before: string;
  after: string;
  isSettled: boolean;
  accept: () => void;
}

/** How the script differs from the last version that the user accepted, which is at first the one that opened. */
export function useUnseenChange(source: string): UnseenChange | undefined {
  const after = source.replaceAll("\r\n", "\n");
  const [before, setSeen] = useKept("seenSource", after);
  // Stored at once, so that a change made during a reload shows too.
  useEffect(() => setSeen(before), []);
  const isSettled = useSettled(after);
  return before === after ? undefined : { before, after, isSettled, accept: () => setSeen(after) };
}
