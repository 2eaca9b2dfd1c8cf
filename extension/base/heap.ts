/** Gives back its items by lowest rank. */
export class Heap<Item> {
  private readonly entries: { rank: number; item: Item }[] = [];

  get size(): number {
    return this.entries.length;
  }

  push(rank: number, item: Item): void {
    const { entries } = this;
    let at = entries.length;
    for (; at > 0 && entries[(at - 1) >> 1]!.rank > rank; at = (at - 1) >> 1)
      entries[at] = entries[(at - 1) >> 1]!;
    entries[at] = { rank, item };
  }

  pop(): Item | undefined {
    const { entries } = this;
    const [first, last] = [entries[0], entries.pop()];
    if (!last || entries.length === 0) return first?.item;
    let at = 0;
    for (let child = 1; child < entries.length; at = child, child = 2 * at + 1) {
      if (child + 1 < entries.length && entries[child + 1]!.rank < entries[child]!.rank) child++;
      if (entries[child]!.rank >= last.rank) break;
      entries[at] = entries[child]!;
    }
    entries[at] = last;
    return first?.item;
  }
}
