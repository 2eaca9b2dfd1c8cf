import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { Outbox } from "../../../extension/runtime/sandbox/outbox";

test("a replay is turned into text only as it is read, and later messages follow it in order", () => {
  const text = "x".repeat(100_000);
  let encoded = 0;
  const replay = Array.from({ length: 50 }, (_, n) => ({ toJSON: () => (encoded++, { n, text }) }));
  const received: number[] = [];
  const unfinished: (() => void)[] = [];
  const pipe = new Writable({
    write(chunk, _encoding, done) {
      for (const line of String(chunk).trimEnd().split("\n")) received.push(JSON.parse(line).n);
      unfinished.push(done);
    },
  });
  const outbox = new Outbox(pipe, replay);
  outbox.send({ n: 50 });
  expect([encoded, outbox.backlog]).toEqual([1, '{"n":50}\n'.length]);
  while (unfinished.length > 0) unfinished.shift()!();
  expect([received, outbox.backlog]).toEqual([Array.from({ length: 51 }, (_, n) => n), 0]);
});
