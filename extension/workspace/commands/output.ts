import { StringDecoder } from "node:string_decoder";
import type { Sink } from "./process";

export interface Output {
  sink: Sink;
  text(): string;
  /** Whether the start has been dropped. */
  clipped(): boolean;
}

/** Keeps a stream's last `maxBytes`; or, given `overflow`, throws that error rather than drop any. */
export function collect(maxBytes: number, overflow?: () => Error): Output {
  let chunks: Buffer[] = [];
  let held = 0;
  let total = 0;
  const tail = () => Buffer.concat(chunks).subarray(Math.max(0, held - maxBytes));
  return {
    sink(chunk) {
      total += chunk.length;
      if (overflow && total > maxBytes) throw overflow();
      chunks.push(chunk);
      held += chunk.length;
      if (held > 2 * maxBytes) [chunks, held] = [[tail()], maxBytes];
    },
    text() {
      const bytes = tail();
      let start = 0;
      // The cut may fall inside a character.
      while (total > maxBytes && start < 3 && (bytes[start] ?? 0) >> 6 === 0b10) start++;
      return bytes.toString("utf8", start);
    },
    clipped: () => total > maxBytes,
  };
}

/** Hands on each record that `terminator` ends, without holding the whole stream. */
export function records(terminator: string, onRecord: (record: string) => void): Sink {
  const decoder = new StringDecoder();
  let unfinished = "";
  return (chunk) => {
    const parts = decoder.write(chunk).split(terminator);
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? "";
    for (const record of parts) onRecord(record);
  };
}
