import { setImmediate as nextTurn } from "node:timers/promises";

const ITEMS_PER_TURN = 2048;

/** Visits each item, letting the event loop turn now and then, so that a long journal does not stall the editor. */
export async function inTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void | Promise<void>,
): Promise<void> {
  for (let index = 0; index < items.length; index++) {
    const visiting = visit(items[index]!, index);
    if (visiting) await visiting;
    if ((index + 1) % ITEMS_PER_TURN === 0) await nextTurn();
  }
}
