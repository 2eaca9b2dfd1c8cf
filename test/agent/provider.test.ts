import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { rateLimiterOf } from "../../extension/models/rateLimiter";
import { call, chunk, never, refuse, say, steps } from "../support/modelServer";
import { matching, rig, until } from "./rig";

const kinds = (results) => results.map((result) => result.reason ?? result.outcome.value);
const count = (list, item) => list.filter((each) => each === item).length;
const streaming = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

test("the request cap is spent exactly, refusals aside, and a larger one finishes the work", async () => {
  let served = 0;
  const r = await rig(() => (++served % 4 === 0 ? refuse(429, "rate_limit_exceeded") : say("ok")), {
    settings: { maxRequests: 10 },
  });
  const first = kinds(await r.fanOut(30));
  expect([count(first, "ok"), count(first, "budget"), r.state.usage.requests]).toEqual([10, 20, 10]);
  r.resume();
  r.server.model = () => say("ok");
  r.settings.maxRequests = 30;
  expect(count(kinds(await r.fanOut(30)), "ok")).toBe(30);
  expect(r.server.requests).toHaveLength(20);
});

test("requests in flight keep to the run's concurrency, however many asks are awake", async () => {
  let [open, most] = [0, 0];
  const slow = async () => {
    most = Math.max(most, ++open);
    await sleep(10);
    open--;
    return say("ok");
  };
  const r = await rig(slow, { settings: { concurrency: 2 } });
  expect(count(kinds(await r.fanOut(12)), "ok")).toBe(12);
  expect(most).toBeLessThanOrEqual(2);
});

test.each(["insufficient_quota", "invalid_api_key", "model_not_found"])(
  "a fan-out stops at the first %s",
  async (code) => {
    const r = await rig(() => refuse(400, code), { settings: { concurrency: 4 } });
    expect(count(kinds(await r.fanOut(100)), "provider")).toBe(100);
    expect(r.server.requests.length).toBeLessThanOrEqual(4);
  },
);

test("tool rounds count, and so do tokens", async () => {
  const r = await rig(() => call("list_files", { pattern: "*" }), { settings: { maxTokens: 250 } });
  expect(await r.ask("loop")).toMatchObject({
    reason: "budget",
    message: expect.stringMatching(/300 tokens.*250/),
  });
  expect(r.server.requests).toHaveLength(3);
});

test("usage that the provider did not report is marked as estimated", async () => {
  const r = await rig(() => ({ text: "ok", usage: null }));
  await r.value("字".repeat(3000));
  expect(r.state.usage.estimated).toBe(true);
  expect(r.state.usage.tokens).toBeGreaterThan(3000);
});

test.each(["stopped", "killed"])("a request in flight when %s counts once in later sessions", async (how) => {
  const r = await rig(({ tag }) => (tag === "bad" ? refuse(400, "no good") : never()), {
    settings: { maxRequests: 2 },
  });
  await r.error("<<bad>>");
  const stop = new AbortController();
  r.ask("one", { signal: stop.signal });
  await until(() => r.server.requests.length === 2);
  if (how === "stopped") stop.abort();
  expect(r.state.usage.requests).toBe(how === "stopped" ? 1 : 0);
  r.resume([...r.events]);
  r.server.model = () => say("ok");
  expect(await r.value("two")).toBe("ok");
  r.resume();
  expect((await r.ask("three")).reason).toBe("budget");
  expect(r.state.usage).toMatchObject({ requests: 2, estimated: true });
});

test("requests that wait at the gate are not sent once the tokens are spent", async () => {
  const r = await rig(() => say("ok"), { settings: { maxTokens: 100 } });
  const limiter = rateLimiterOf(r.root);
  (await limiter.enter(new AbortController().signal)).refused();
  expect(kinds(await r.fanOut(4))).toEqual(["ok", "budget", "budget", "budget"]);
  expect(r.server.requests).toHaveLength(1);
});

test("a slow thinker gets longer each time, and a mute model stops the run", async () => {
  let think = () => sleep(150, { text: "ok", toolCalls: [] });
  const slow = { id: "slow", name: "Slow", provider: "slow", maxInputTokens: 1e5, send: () => think() };
  const r = await rig(never, { models: { open: async () => slow }, silenceMs: 100 });
  expect(await r.value("go")).toBe("ok");
  const before = r.state.usage.requests;
  think = never;
  expect(await r.ask("go")).toMatchObject({ reason: "provider", message: expect.stringMatching(/silent/) });
  expect(r.state.usage.requests - before).toBe(4);
});

test("at a spent quota, requests in flight are kept, waits end and nothing more is sent", async () => {
  let finishSlow;
  const r = await rig(
    ({ tag }) =>
      ({
        slow: () => new Promise((resolve) => (finishSlow = () => resolve(say("kept")))),
        asks: () => call("escalate", { question: "?" }),
        runs: () => call("run_command", { command: "make" }),
        broke: () => refuse(429, "insufficient_quota"),
      })[tag](),
    { canPrompt: true },
  );
  const [slow, ...waiting] = ["slow", "asks", "runs"].map((tag) => r.ask(`<<${tag}>>`));
  await until(() => finishSlow && r.state.questions.length && r.state.permissionRequests.length);
  const halted = [await r.ask("<<broke>>"), await r.ask("<<late>>"), ...(await Promise.all(waiting))];
  finishSlow();
  expect(kinds([...halted, await slow])).toEqual(["provider", "provider", "provider", "provider", "kept"]);
  expect([r.server.requests.length, r.state.usage.requests, r.results()]).toEqual([4, 3, []]);
});

test("a burst of refusals fails no ask, and the gate settles near what the provider takes", async () => {
  let open = 0;
  const r = await rig(async () => {
    if (open >= 3) return refuse(429, "rate_limit_exceeded");
    open++;
    await until(() => r.eventsOf("request-refused").length);
    await sleep(20);
    open--;
    return say("ok");
  });
  expect(count(kinds(await r.fanOut(40)), "ok")).toBe(40);
  expect(r.server.requests.length).toBeLessThan(90);
  expect(r.state.usage.requests).toBe(40);
  expect(r.eventsOf("node-waiting")[0].waitingFor).toBe("provider");
  expect(r.eventsOf("concurrency-changed").at(-1).limit).toBeLessThan(10);
});

test("overload and a dropped connection never reach the script", async () => {
  const replies = [refuse(503, "busy"), { raw: (response) => response.destroy() }, say("ok")];
  const r = await rig(() => replies.shift());
  expect(await r.value("go")).toBe("ok");
  expect(r.eventsOf("node-waiting").map(({ detail }) => detail)).toEqual(matching(/busy/, /No answer/));
  expect(r.state.usage.requests).toBe(1);
});

test("a long Retry-After holds every ask, until the user retries", async () => {
  const r = await rig(() => refuse(429, "slow down", { "retry-after": "600" }));
  const first = r.value("one");
  await until(() => r.eventsOf("node-waiting").length === 1);
  const second = r.value("two");
  await until(() => r.eventsOf("node-waiting").length === 2);
  expect(r.server.requests).toHaveLength(1);
  r.server.model = () => say("ok");
  expect(r.agents.retryAsk("ask#1@1")).toBe(true);
  expect([await first, await second, r.agents.retryAsk("ask#1@1")]).toEqual(["ok", "ok", false]);
});

test("a silent request is made again with its transcript, and is counted", async () => {
  const r = await rig(steps(call("list_files", { pattern: "*" }), never()), { silenceMs: 1000 });
  const done = r.value("go");
  await until(() => r.server.requests.at(-1)?.results.length);
  const silent = r.server.requests.at(-1);
  r.server.model = () => say("ok");
  expect(await done).toBe("ok");
  expect(r.server.requests.at(-1).body).toEqual(silent.body);
  expect(r.state.usage.estimated).toBe(true);
});

test("a slow reply that keeps coming is left alone", async () => {
  let request;
  const send = (_, signal, onActivity) => new Promise((end) => (request = { signal, onActivity, end }));
  const slow = { id: "slow", provider: "steady", maxInputTokens: 1e5, send };
  const r = await rig(never, { models: { open: async () => slow } });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const asked = r.value("go");
  const { signal, onActivity, end } = await until(() => request);
  for (let minute = 0; minute < 60; minute++) {
    onActivity();
    vi.advanceTimersByTime(60_000);
  }
  expect([signal.aborted, r.eventsOf("run-stalled")]).toEqual([false, []]);
  end({ text: "ok", toolCalls: [] });
  expect([await asked, r.state.usage.requests]).toEqual(["ok", 1]);
});

test("a reply that breaks off is never taken for the answer", async () => {
  const replies = [
    { raw: (response) => streaming(response).end(chunk({ content: "The ans" })) },
    say("whole"),
  ];
  const r = await rig(() => replies.shift());
  expect([await r.value("go"), r.state.usage.requests]).toEqual(["whole", 2]);
});

test("stop and retry work even if the adapter ignores cancellation, and a stall is told once", async () => {
  let sent = 0;
  const deaf = { id: "deaf", provider: "deaf", maxInputTokens: 1e5, send: () => (sent++, never()) };
  const r = await rig(never, { models: { open: async () => deaf }, stallNoticeMs: 20 });
  const stop = new AbortController();
  const asked = r.ask("go", { signal: stop.signal });
  await until(() => sent === 1 && r.state.stalled);
  r.agents.retryAsk("ask#1@1");
  await until(() => sent === 2);
  await sleep(80);
  stop.abort();
  await expect(asked).rejects.toThrow();
  expect(r.eventsOf("run-stalled")).toHaveLength(1);
});

test("a run with no model halts and sends nothing", async () => {
  const r = await rig(never, { settings: { model: undefined } });
  expect([(await r.ask("go")).reason, r.server.requests]).toEqual(["provider", []]);
});

test.each([
  ["break off", ""],
  ["end in a server error", `data: {"error":{"message":"oops","code":500}}\n\n`],
])("replies that always %s stop the run before they spend its budget", async (_, ending) => {
  const raw = (response) => streaming(response).end(chunk({ content: "The ans" }) + ending);
  const r = await rig(() => ({ raw }));
  const asked = r.ask("go");
  const hurrying = setInterval(
    () =>
      r.eventsOf("usage-updated").length === r.eventsOf("request-sent").length &&
      r.agents.retryAsk("ask#1@1"),
    5,
  );
  const result = await asked.finally(() => clearInterval(hurrying));
  expect([result.reason, r.state.usage.requests, r.server.requests.length]).toEqual(["provider", 8, 8]);
});
