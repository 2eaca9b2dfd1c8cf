import type { Workspace } from "./workspace";

export interface Finding {
  value: Promise<unknown>;
  expires: number;
}

const LEAST_LIFE_MS = 2000;
/** So that looking again takes at most a hundredth of a run's time. */
const LIFE_PER_COST = 100;

/** Something that is slow to find out and seldom changes. It is found again after a command, or after a while. */
export function recently<Value>(
  { findings }: Workspace,
  key: string,
  find: () => Promise<Value>,
): Promise<Value> {
  const known = findings.get(key);
  if (known && performance.now() < known.expires) return known.value as Promise<Value>;
  const began = performance.now();
  const finding = { value: find(), expires: Infinity };
  const expire = () => {
    const now = performance.now();
    finding.expires = now + Math.max(LEAST_LIFE_MS, (now - began) * LIFE_PER_COST);
  };
  finding.value.then(expire, () => (finding.expires = 0));
  findings.set(key, finding);
  return finding.value;
}
