import type { Writable } from "node:stream";
import { Queue } from "../../base/queue";

const CHUNK_LENGTH = 65_536;

const lineOf = (message: object) => JSON.stringify(message) + "\n";

/** Writes lines at the pace of their reader, so that a replay of any size never sits in memory as text. */
export class Outbox {
  /** The length of the later messages that are still to be written. */
  backlog = 0;
  private readonly first: Iterator<object, undefined>;
  private readonly later = new Queue<string>();

  constructor(
    private readonly pipe: Writable,
    first: object[],
  ) {
    this.first = first.values();
    pipe.on("drain", this.pump);
    this.pump();
  }

  send(message: object): void {
    const line = lineOf(message);
    this.backlog += line.length;
    this.later.push(line);
    this.pump();
  }

  private readonly pump = (): void => {
    while (this.pipe.writable && !this.pipe.writableNeedDrain) {
      let chunk = "";
      for (let line; chunk.length < CHUNK_LENGTH && (line = this.nextLine());) chunk += line;
      if (!chunk) return;
      this.pipe.write(chunk);
    }
  };

  private nextLine(): string | undefined {
    const message = this.first.next().value;
    if (message) return lineOf(message);
    const line = this.later.shift();
    this.backlog -= line?.length ?? 0;
    return line;
  }
}
