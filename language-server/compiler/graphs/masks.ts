/** A set of small numbers, one bit each. */
export type Mask = bigint;

const WORD = 32;
export const EVERYTHING: Mask = -1n;

export const bit = (index: number): Mask => 1n << BigInt(index);
export const has = (mask: Mask, index: number) => ((mask >> BigInt(index)) & 1n) === 1n;
/** The union, without making a new number where one side already is it. */
export const either = (a: Mask, b: Mask): Mask => (b === 0n || a === b ? a : a === 0n ? b : a | b);
export const both = (a: Mask, b: Mask): Mask =>
  a === b || b === EVERYTHING ? a : a === EVERYTHING ? b : a & b;
/** From `start` up to, but without, `end`. */
export const span = (start: number, end: number): Mask => bit(end) - bit(start);

/** A power of two that is above every member. */
function widthOf(mask: Mask): number {
  let width = WORD;
  while (BigInt.asUintN(width, mask) !== mask) width *= 2;
  return width;
}

export function highest(mask: Mask): number {
  let base = 0;
  for (let half = widthOf(mask) / 2; half >= WORD; half /= 2) {
    const upper = mask >> BigInt(half);
    if (upper !== 0n) [mask, base] = [upper, base + half];
  }
  return base + 31 - Math.clz32(Number(mask));
}

/** Whether it has more than `count` members. */
export function exceeds(mask: Mask, count: number): boolean {
  for (; count > 0 && mask !== 0n; count--) mask &= mask - 1n;
  return mask !== 0n;
}

/** In rising order. Halving keeps a few members of a wide mask from costing a copy of it for each word. */
export function members(mask: Mask): number[] {
  const found: number[] = [];
  const collect = (part: Mask, base: number, width: number): void => {
    if (part === 0n) return;
    if (width > WORD) {
      collect(BigInt.asUintN(width / 2, part), base, width / 2);
      return collect(part >> BigInt(width / 2), base + width / 2, width / 2);
    }
    for (let word = Number(part) | 0; word !== 0; word &= word - 1)
      found.push(base + 31 - Math.clz32(word & -word));
  };
  collect(mask, 0, widthOf(mask));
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

/** For each number, the rows that hold it. Neighbouring rows are taken to be much alike. */
export function transposed(rows: Mask[]): Mask[] {
  const columns = rows.map(() => 0n);
  const heldSince = new Map<number, number>();
  [...rows, 0n].forEach((row, at) => {
    for (const index of members(row ^ (rows[at - 1] ?? 0n))) {
      const since = heldSince.get(index);
      if (heldSince.delete(index)) columns[index]! |= span(since!, at);
      else heldSince.set(index, at);
    }
  });
  return columns;
}
