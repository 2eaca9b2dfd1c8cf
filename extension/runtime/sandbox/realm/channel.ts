import { Queue } from "../../../base/queue";
import { scriptError } from "./errors";

const withReceivers = new Set<{ describe(): string }>();

/** The channels on which a receiver waits, for explaining a deadlock. */
export function waitingChannels(): string[] {
  return [...withReceivers].map((channel) => channel.describe());
}

export class Channel<Item> implements AsyncIterable<Item> {
  readonly #items = new Queue<Item>();
  readonly #receivers = new Queue<(result: IteratorResult<Item>) => void>();
  readonly #waiting = { describe: () => `${this.#label} (${this.#receivers.size} waiting)` };
  readonly #label: string;
  #closed = false;

  constructor(name: string | undefined) {
    this.#label = name === undefined ? "an unnamed channel" : `channel "${name}"`;
  }

  // Arrow functions, so that `items.forEach(work.send)` and `.finally(work.close)` work.
  readonly send = (item: Item): void => {
    if (this.#closed) {
      throw scriptError({ code: "ChannelClosed", message: `Cannot send: ${this.#label} is closed.` });
    }
    if (this.#receivers.size > 0) this.#wake({ done: false, value: item });
    else this.#items.push(item);
  };

  readonly close = (): void => {
    this.#closed = true;
    while (this.#receivers.size > 0) this.#wake({ done: true, value: undefined });
  };

  [Symbol.asyncIterator](): AsyncIterator<Item> {
    return { next: () => new Promise((receiver) => this.#receive(receiver)) };
  }

  #receive(receiver: (result: IteratorResult<Item>) => void): void {
    if (this.#items.size > 0) return receiver({ done: false, value: this.#items.shift() as Item });
    if (this.#closed) return receiver({ done: true, value: undefined });
    this.#receivers.push(receiver);
    withReceivers.add(this.#waiting);
  }

  #wake(result: IteratorResult<Item>): void {
    this.#receivers.shift()?.(result);
    if (this.#receivers.size === 0) withReceivers.delete(this.#waiting);
  }
}
