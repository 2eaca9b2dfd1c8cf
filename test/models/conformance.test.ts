// The same conversations against a strict mock of each provider's own protocol.
import { describe, expect, test } from "vitest";
import { COUNT } from "../agent/rig";
import { call, say, steps, submit, together } from "../support/modelServer";
import { PROVIDER_CASES } from "../support/providers/index.mjs";
import { KEY } from "../support/providers/server.mjs";
import { providerRig } from "./providerRig";

const read = (path) => call("read_file", { path });
const inTurn =
  (...replies) =>
  () =>
    replies.shift();

describe.each(PROVIDER_CASES)("$name", (provider) => {
  test("tools, a typed result and a second ask, with caching and a cost", async () => {
    const r = await providerRig(provider, ({ tag, results }) => {
      if (tag === "second") return submit({ n: 2 });
      return results.length === 0
        ? { ...together(read("a.txt"), read("b.txt")), text: "Reading." }
        : submit({ n: 1 });
    });
    const asOne = { subagent: 1, schema: COUNT };
    expect([await r.value("<<first>>", asOne), await r.value("<<second>>", asOne)]).toEqual([
      { n: 1 },
      { n: 2 },
    ]);
    expect(r.provider.requests[1].results).toEqual([
      expect.stringContaining("alpha"),
      expect.stringContaining("beta"),
    ]);

    const { requests, inputTokens, cachedTokens, outputTokens, tokens, estimated, costUsd } = r.state.usage;
    expect([requests, outputTokens, estimated, tokens]).toEqual([
      3,
      150,
      false,
      inputTokens + cachedTokens + 150,
    ]);
    if (!provider.hasNoCacheCount) expect(cachedTokens).toBeGreaterThan(inputTokens);
    if (provider.isUnpriced) expect(costUsd).toBeUndefined();
    else expect(costUsd).toBeGreaterThan(0);
    expect(JSON.stringify(r.events)).not.toContain(KEY);
  });

  test("a resume in mid-ask sends the very request that was due, with the thinking in it", async () => {
    const r = await providerRig(provider, steps(read("a.txt"), read("b.txt")));
    expect(await r.value("<<go>>", { id: 1 })).toBe("done");
    const due = r.provider.requests.at(-1).body;
    r.resume(
      r.events.slice(
        0,
        r.events.findLastIndex(({ type }) => type === "request-sent"),
      ),
    );
    expect(await r.value("<<go>>", { id: 1 })).toBe("done");
    expect([r.provider.requests.length, r.provider.requests.at(-1).body]).toEqual([4, due]);
  });

  test("an overflow is compacted, and the ask goes on", async () => {
    const files = { "big.txt": "A line of an ordinary file.\n".repeat(600) };
    const replies = inTurn(
      read("big.txt"),
      read("a.txt"),
      { refusal: "overflow" },
      say("A summary."),
      say("done"),
    );
    const r = await providerRig(provider, replies, { files });
    expect([await r.value("<<go>>"), r.entries("compaction").length, r.state.usage.requests]).toEqual([
      "done",
      1,
      4,
    ]);
  });

  test("a spent quota stops the run at once, at no cost", async () => {
    const r = await providerRig(provider, () => ({ refusal: "quota" }));
    expect(await r.ask("go")).toMatchObject({
      reason: "provider",
      message: expect.stringMatching(/has quota again/),
    });
    expect([r.provider.requests.length, r.state.usage.requests]).toEqual([1, 0]);
  });

  test("a throttle is waited out, with its cause and its next try shown", async () => {
    const r = await providerRig(provider, inTurn({ refusal: "throttle" }, say("done")));
    expect([await r.value("go"), r.state.usage.requests]).toEqual(["done", 1]);
    const [wait] = r.eventsOf("node-waiting");
    expect(wait.detail).toMatch(/^[^{]+ \(from http:\S+\)$/);
    expect(wait.retryAt).toBeGreaterThan(wait.at);
  });

  test("a cut reply is continued, and a cut call is not carried out", async () => {
    const cutCall = {
      calls: [{ tool: "write_file", json: '{"path":"new.txt","content":"half' }],
      ending: "length",
    };
    const r = await providerRig(
      provider,
      inTurn(cutCall, { text: "The ans", ending: "length" }, say("wer.")),
    );
    expect([await r.value("go"), r.exists("new.txt")]).toEqual(["The answer.", false]);
  });

  test("a filtered reply is paid for, and is no answer", async () => {
    const r = await providerRig(provider, () => ({ text: "Half an ans", ending: "filtered" }));
    expect((await r.error("go")).message).toMatch(/filtered the reply/);
    expect(r.state.usage.requests).toBe(1);
  });

  test("an effort reaches the provider, and with none the model thinks as it would", async () => {
    const r = await providerRig(provider, () => say("ok"));
    await r.value("go");
    await r.value("go", { persona: { model: `${provider.model}$high` } });
    const optionsOnly = (key, value) =>
      /^(messages|input|contents|tools|system\w*|include)$/.test(key) ? undefined : value;
    const [plain, hard] = r.provider.requests.map(({ body }) => JSON.stringify(body, optionsOnly));
    expect(plain).not.toMatch(/thinking|reasoning|effort/i);
    // That model does not think.
    if (provider.name !== "Mistral") expect(hard).toMatch(/"high"|"enabled"/i);
  });

  test("a reminder to submit forces the tool in a way that the provider takes", async () => {
    const r = await providerRig(provider, inTurn(say("It is 1."), submit({ n: 1 })));
    expect(await r.value("go", { schema: COUNT, persona: { model: `${provider.model}$low` } })).toEqual({
      n: 1,
    });
  });
});
