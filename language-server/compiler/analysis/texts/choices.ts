/**
 * Picks one way at each point where a value may be several, such as `?:` or a loop over a literal list. A point
 * that is met twice gets the same pick, so the parts of one item stay together.
 */
export class Choices {
  private readonly picks = new Map<unknown, { pick: number; count: number }>();

  constructor(private readonly given: number[]) {}

  pick(point: unknown, count: number): number {
    if (!this.picks.has(point)) this.picks.set(point, { pick: this.given[this.picks.size] ?? 0, count });
    return Math.min(this.picks.get(point)!.pick, count - 1);
  }

  /** The picks to try next, or undefined after the last. */
  next(): number[] | undefined {
    const made = [...this.picks.values()];
    const last = made.findLastIndex(({ pick, count }) => pick + 1 < count);
    return last < 0 ? undefined : made.slice(0, last + 1).map(({ pick }, at) => pick + Number(at === last));
  }
}

/** What `read` gives for each set of picks. `all` is false if it had to stop at `limit`. */
export function everyWay<T>(limit: number, read: (choices: Choices) => T): { results: T[]; all: boolean } {
  const results: T[] = [];
  let picks: number[] | undefined = [];
  while (picks && results.length < limit) {
    const choices: Choices = new Choices(picks);
    results.push(read(choices));
    picks = choices.next();
  }
  return { results, all: !picks };
}
