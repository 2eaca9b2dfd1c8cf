import { createHash } from "node:crypto";

/** A whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

/** A linear congruential generator. The seed is hashed, so that neighbouring seeds share nothing. */
export function seeded(seed: number): Random {
  let state = createHash("sha256").update(String(seed)).digest().readUInt32LE();
  return (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export const pick = <Item>(random: Random, items: Item[]) => items[random(items.length)];
