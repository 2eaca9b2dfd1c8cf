import { setMaxListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RateLimiter, rateLimiterOf } from "../../extension/models/rateLimiter";

const signal = new AbortController().signal;
setMaxListeners(0, signal);
// Takes the chance out of the back-off's jitter.
vi.spyOn(Math, "random").mockReturnValue(0.5);
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** On a simulated clock. `admits` is told the load and gives a Retry-After, 0 for none, or true. */
async function drain({ asks, workers, admits }) {
  const limiter = new RateLimiter();
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const start = Date.now();
  let [open, refused, left, end] = [0, 0, asks, 0];
  async function work() {
    while (left-- > 0) {
      for (;;) {
        const pass = await limiter.enter(signal);
        const verdict = admits(open, Date.now() - start);
        if (verdict === true) open++;
        await wait(verdict === true ? 1000 : 20);
        if (verdict === true) {
          open--;
          end = Date.now();
          pass.served();
          break;
        }
        refused++;
        pass.refused(verdict);
      }
    }
  }
  const done = Promise.all(Array.from({ length: workers }, work));
  await vi.runAllTimersAsync();
  await done;
  return { seconds: (end - start) / 1000, refused };
}

test.each([1, 2, 5, 12])(
  "a provider that admits %i at once is kept busy and seldom refuses",
  async (capacity) => {
    const { seconds, refused } = await drain({
      asks: 200,
      workers: 16,
      admits: (open) => open < capacity || 0,
    });
    expect(seconds / Math.ceil(200 / capacity)).toBeLessThanOrEqual(1.15);
    expect(refused / (200 + refused)).toBeLessThanOrEqual(0.15);
  },
);

test("an outage is waited out with few requests, and the pace then recovers", async () => {
  const { seconds, refused } = await drain({ asks: 200, workers: 8, admits: (_, ms) => ms > 30_000 || 0 });
  expect(refused).toBeLessThan(8 + 10);
  expect(seconds).toBeLessThan(110);
});

test("nothing is sent before Retry-After has passed", async () => {
  expect((await drain({ asks: 8, workers: 4, admits: (_, ms) => ms >= 9000 || 9000 })).refused).toBe(4);
});

test("a limit is forgotten after a quiet spell, and is shared by provider", async () => {
  const limiter = rateLimiterOf("shared");
  (await limiter.enter(signal)).refused();
  expect([rateLimiterOf("shared").limit, rateLimiterOf("another").limit]).toEqual([1, Infinity]);
  vi.advanceTimersByTime(301_000);
  await limiter.enter(signal);
  expect(limiter.limit).toBe(Infinity);
});
