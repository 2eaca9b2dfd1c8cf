// Replies that must never be taken for an answer, and waits that must end.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { withDefaultFirst } from "../../extension/models/defaultModel";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import { PromptWatch } from "../../extension/models/providers/shortenedPrompt";
import { rig, until } from "../agent/rig";
import { call, chunk, modelServer, refuse, say, steps } from "../support/modelServer";
import { ollama } from "../support/providers/chat.mjs";
import { providerRig } from "./providerRig";

const streaming = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
const inTurn =
  (...replies) =>
  () =>
    replies.shift();
const prose = (words) =>
  Array.from(
    { length: words },
    (_, index) => ["the", "request", "passes", "through", "here"][index % 5],
  ).join(" ");
const endless = (piece, everyMs = 0) => ({
  async raw(response) {
    for (streaming(response); !response.destroyed; await sleep(everyMs)) response.write(piece);
  },
});

describe.each([true, false])("a server that drops what passes its context (says its size: %s)", (tells) => {
  const provider = {
    protocol: ollama(4096, { tells }),
    model: "qwen3:8b",
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1` }),
  };

  test.each([prose(6000), "x".repeat(40_000), "长任务".repeat(5000)])(
    "task %# is not answered unread",
    async (task) => {
      const r = await providerRig(provider, () => say("Whatever."));
      expect(await r.error(task)).toMatchObject({
        code: "ContextLimit",
        message: expect.stringMatching(/read only 4,096.*OLLAMA_CONTEXT_LENGTH/),
      });
      expect(r.entries("reply")).toEqual([]);
    },
  );

  test("a conversation that outgrows it is compacted, and every reply that counts saw the task", async () => {
    let reads = 0;
    const files = Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7].map((n) => [`${n}.txt`, prose(280)]));
    const r = await providerRig(
      provider,
      ({ tools }) =>
        tools.length === 0
          ? say("I read some.")
          : reads < 8
            ? call("read_file", { path: `${reads++}.txt` })
            : say("done"),
      { files },
    );
    expect([await r.value("<<go>>"), r.entries("compaction").length > 0]).toEqual(["done", true]);
  });
});

test.each([prose(20_000), " ".repeat(9) + "a,".repeat(30_000)])(
  "honest counts are not taken for a shortened prompt: %#",
  async (task) => {
    const r = await providerRig({
      protocol: ollama(1e6, { tells: false }),
      model: "m",
      env: (url) => ({ OPENAI_BASE_URL: `${url}/v1` }),
    });
    expect(await r.value(task)).toBe("ok");
  },
);

test.each(["network_error", "abort", "something_new"])(
  "a reply that ends in %s is sent again",
  async (finish) => {
    const r = await rig(inTurn({ text: "Half", finish }, say("whole")));
    expect([await r.value("go"), r.state.usage.requests]).toEqual(["whole", 2]);
  },
);

test("what came of a reply that broke off is counted", async () => {
  const half = { raw: (response) => streaming(response).end(chunk({ content: "x".repeat(35_000) })) };
  const r = await rig(inTurn(half, say("whole")));
  await r.value("go");
  expect(r.state.usage).toMatchObject({ outputTokens: 10_010, estimated: true });
});

test("the output limit leaves room for the prompt", async () => {
  const r = await rig(() => say("ok"), {
    env: { DWF_CONTEXT_TOKENS: "32768" },
    settings: { model: "deepseek-v4-pro" },
  });
  await r.value(prose(5000));
  const { max_tokens, messages } = r.server.requests[0].body;
  expect(max_tokens).toBeGreaterThan(16_000);
  expect(max_tokens + JSON.stringify(messages).length / 4).toBeLessThan(32_768);
});

test("Ollama's dropped task is noticed though the text seemed to fit", () => {
  const watch = new PromptWatch();
  const messages = [{ role: "user", text: "12345 ".repeat(500) }];
  const isShortened = (inputTokens) =>
    watch.wasShortened({ messages, tools: [] }, { inputTokens, cachedTokens: 0, outputTokens: 9 }, 4096);
  expect(isShortened(3000)).toBe(false);
  messages.push({ role: "user", text: "67890 ".repeat(400) });
  expect(isShortened(2400)).toBe(true);
});

test("a reply that breaks before its first chunk still counts as a request", async () => {
  const r = await rig(
    () => ({ raw: (response) => streaming(response).write(": hello\n\n", () => response.destroy()) }),
    { settings: { maxRequests: 1 } },
  );
  expect([(await r.ask("go")).reason, r.server.requests.length]).toEqual(["budget", 1]);
});

test.each([
  ["text", chunk({ content: "more ".repeat(50_000) })],
  ["one line", "x".repeat(2 ** 20)],
])("endless %s is cut off", async (_, piece) => {
  const r = await rig(inTurn(endless(piece), say("short")));
  expect([await r.value("go"), r.entries("notice")[0].text]).toEqual([
    "short",
    expect.stringMatching(/output limit/),
  ]);
});

test("empty chunks are silence", async () => {
  const r = await rig(inTurn(endless(chunk({ content: "" }), 10), say("ok")), { silenceMs: 500 });
  expect([await r.value("go"), r.eventsOf("node-waiting")[0].detail]).toEqual([
    "ok",
    expect.stringMatching(/has sent nothing for/),
  ]);
});

describe("a provider that keeps failing stops the run", () => {
  const outageLimits = { atFirstMs: 300, laterMs: 1500 };
  const stopsAfter = (time) => ({
    reason: "provider",
    message: expect.stringContaining(`has failed for ${time}`),
  });

  test("soon, if it has never answered", async () => {
    const r = await rig(say, { outageLimits });
    r.server.close();
    expect(await r.ask("go")).toMatchObject(stopsAfter("0.3s"));
  });

  test("later, if it has", async () => {
    const r = await rig(steps(call("list_files", { pattern: "*" }), refuse(503, "down")), { outageLimits });
    expect(await r.ask("go")).toMatchObject(stopsAfter("1.5s"));
  });

  test("at once, if it asks for a longer wait than that", async () => {
    const r = await rig(() => refuse(429, "later", { "retry-after": "7200" }));
    expect(await r.ask("go")).toMatchObject({
      reason: "provider",
      message: expect.stringMatching(/wait of 2h/),
    });
  });
});

describe("a refusal reaches the script", () => {
  const outcomes = (results) => results.map(({ outcome }) => outcome?.ok);

  test("when it is one of fewer than three", async () => {
    const r = await rig(() => refuse(400, "no"));
    expect(outcomes(await r.fanOut(2))).toEqual([false, false]);
  });

  test("when a slower ask shows that the provider works", async () => {
    const r = await rig(({ tag }) => (tag === "4" ? sleep(500, say("ok")) : refuse(400, "no")));
    expect(outcomes(await r.fanOut(5))).toEqual([false, false, false, false, true]);
  });

  test("when the model worked before the resume", async () => {
    const r = await rig(({ tag }) => (tag ? refuse(400, "no") : say("ok")));
    await r.value("go", { id: 9 });
    r.resume();
    expect(outcomes(await r.fanOut(3))).toEqual([false, false, false]);
  });
});

test.each([
  [
    "Unrecognized request argument: cache_control",
    "claude-sonnet-4-6",
    (body) => !JSON.stringify(body).includes("cache_control"),
  ],
  [
    "This request requires more credits, or fewer max_tokens. You can only afford 9000",
    "mine",
    (body) => body.max_tokens <= 9000,
  ],
  ["Use 'max_completion_tokens' instead.", "gpt-5.1", (body) => !body.max_tokens],
  ["The valid range of max_tokens is [1, 8192]", "deepseek-v4-pro", (body) => !body.max_tokens],
  [
    "The maximum context length is 32768 tokens. You requested 1000 in the messages, 32000 in the completion",
    "deepseek-v4-pro",
    (body) => !body.max_tokens,
  ],
])("the refusal %j is learnt from, once", async (message, model, isTaken) => {
  const r = await rig(
    ({ body }) => (isTaken(body) ? say("ok") : refuse(message.includes("credits") ? 402 : 400, message)),
    { settings: { model } },
  );
  expect([
    await r.value("one"),
    await r.value("two"),
    r.server.requests.length,
    r.state.usage.requests,
  ]).toEqual(["ok", "ok", 3, 2]);
});

test("a key under a provider's own header does not follow a redirect", async () => {
  const elsewhere = await modelServer();
  const r = await rig(say);
  r.server.model = () => refuse(307, "moved", { location: `${elsewhere.url}/chat/completions` });
  const models = modelsFromEnv({ ...r.server.env, OPENAI_BASE_URL: `${r.server.url}?api-version=1` });
  const sent = (await models.open("m")).send(
    { messages: [{ role: "user", text: "hi" }], tools: [] },
    new AbortController().signal,
    () => {},
  );
  await expect(sent.finally(elsewhere.close)).rejects.toMatchObject({ kind: "missingModel" });
  await until(() => r.server.requests.length);
  expect(elsewhere.requests).toEqual([]);
});

test("the default among the editor's models is neither `auto` nor a dear one", () => {
  const model = (id, output?) => ({ id, price: output && { output } });
  const first = (...models) => withDefaultFirst(models)[0].id;
  expect(first(model("v/auto", 1), model("v/dear", 75), model("v/fair", 15), model("v/cheap", 2))).toBe(
    "v/fair",
  );
  expect(first(model("v/auto"), model("v/one"), model("v/two"))).toBe("v/one");
});
