import { expect, test } from "vitest";
import { runAuthor } from "../../../extension/app/authoring/authorLoop";
import { ModelFault } from "../../../extension/protocol/model";

/** The model fails with each fault in turn, then replies. */
function authorThrough(
  faults: ModelFault[],
  onWait: (ms: number) => void,
  signal = new AbortController().signal,
) {
  const send = () =>
    faults.length > 0 ? Promise.reject(faults.shift()!) : Promise.resolve({ text: "Hello", toolCalls: [] });
  const model = { id: "a/b", name: "B", provider: "a", maxInputTokens: 1000, send };
  return runAuthor({ model, messages: [], tools: [], signal, isDone: () => false, onText() {}, onWait });
}

test("a rate limit and an overload are waited out, for as long as the provider asks", async () => {
  const waits: number[] = [];
  const faults = [new ModelFault("throttled", "Slow down", 2), new ModelFault("overloaded", "Busy", 3)];
  expect(await authorThrough(faults, (ms) => waits.push(ms))).toBe("replied");
  expect(waits).toEqual([2, 3]);
});

test("a spent quota, or a limit that does not lift, is shown", async () => {
  await expect(authorThrough([new ModelFault("quota", "Spent")], () => {})).rejects.toThrow("Spent");
  const endless = Array.from({ length: 20 }, () => new ModelFault("throttled", "Slow down", 1));
  await expect(authorThrough(endless, () => {})).rejects.toThrow("Slow down");
});

test("cancelling the turn ends the wait", async () => {
  const turn = new AbortController();
  const faults = [new ModelFault("throttled", "Slow down", 3_600_000)];
  await expect(authorThrough(faults, () => turn.abort(), turn.signal)).rejects.toThrow(/abort/);
});
