/** A set of small numbers, one bit each. */
export type Mask = bigint;

export const bit = (index: number): Mask => 1n << BigInt(index);
export const has = (mask: Mask, index: number) => ((mask >> BigInt(index)) & 1n) === 1n;
/** The union, without making a new number where one side already is it. */
export const either = (a: Mask, b: Mask): Mask => (b === 0n || a === b ? a : a === 0n ? b : a | b);
/** From `start` up to, but without, `end`. */
export const span = (start: number, end: number): Mask => bit(end) - bit(start);

function highest(mask: Mask): number {
  const digits = mask.toString(32);
  return (digits.length - 1) * 5 + 31 - Math.clz32(parseInt(digits[0]!, 32));
}

/** In rising order. */
export function members(mask: Mask): number[] {
  const found: number[] = [];
  for (let base = 0; mask > 0n; mask >>= 32n, base += 32) {
    for (let word = Number(BigInt.asIntN(32, mask)); word !== 0; word &= word - 1) {
      found.push(base + 31 - Math.clz32(word & -word));
    }
  }
  return found;
}

/** The members that no other member comes after. `before` may only hold lower numbers. */
export function latest(mask: Mask, before: (index: number) => Mask): number[] {
  const found: number[] = [];
  while (mask > 0n) {
    const index = highest(mask);
    found.push(index);
    mask &= ~(bit(index) | before(index));
  }
  return found.reverse();
}
