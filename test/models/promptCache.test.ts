import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { COUNT, rig } from "../agent/rig";
import { call, say, steps, submit } from "../support/modelServer";
import { PROVIDER_CASES } from "../support/providers/index.mjs";
import { providerRig } from "./providerRig";

const marked = PROVIDER_CASES.filter(({ model }) => model.includes("claude"));
const cachedOf = (r) => r.eventsOf("usage-updated").map(({ cachedTokens }) => cachedTokens);

test.each(marked)(
  "$name: roles share the project's instructions, and any two subagents the common tools",
  async (provider) => {
    const files = { "AGENTS.md": "A rule of the project.\n".repeat(1000) };
    const r = await providerRig(provider, ({ tag }) => (tag ? submit({ n: 1 }) : say("ok")), { files });
    await r.value("go", { persona: { system: "You write." } });
    await r.value("go", { persona: { system: "You check." } });
    await r.value("<<typed>>", { persona: { readOnly: true }, schema: COUNT });
    const [, sameTools, otherTools] = cachedOf(r);
    expect([sameTools > 6000, otherTools > 500]).toEqual([true, true]);
  },
);

test.each(marked)(
  "$name: a task is not stored where the like of it has needed only one request",
  async (provider) => {
    const r = await providerRig(provider, ({ tag, results }) =>
      tag && results.length === 0 ? call("read_file", { path: "a.txt" }) : say("ok"),
    );
    for (const task of ["one", "two", "<<three>>", "four"]) await r.value(task);
    const isStored = ({ body }) => JSON.stringify(body.messages.at(-1)).includes("cache_control");
    expect(r.provider.requests.map(isStored)).toEqual([true, false, false, true, true]);
  },
);

test("a fan-out waits for its first reply to begin, and then goes together", async () => {
  let heardAt = 0;
  const r = await rig(() => say("ok"));
  await r.value("Load the provider's library.", { id: 99, persona: { readOnly: true } });
  r.server.model = async () => (await sleep(200), (heardAt ||= Date.now()), say("ok"));
  await r.fanOut(6);
  const [first, second] = r.eventsOf("request-sent").slice(1);
  expect(second.at).toBeGreaterThanOrEqual(heardAt);
  expect(first.at).toBeLessThan(heardAt);
  const [, , secondReply] = r.eventsOf("usage-updated");
  expect(r.eventsOf("request-sent").filter(({ seq }) => seq < secondReply.seq)).toHaveLength(7);
});

test.each([2, 6])("%i asks are not held for long by a first request that stays silent", async (count) => {
  let arrived!: () => void;
  const all = new Promise<void>((resolve) => (arrived = resolve));
  const r = await rig(() => (r.server.requests.length === count && arrived(), all.then(() => say("ok"))));
  expect((await r.fanOut(count)).map(({ outcome }) => outcome.value)).toEqual(Array(count).fill("ok"));
});

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

test.each(PROVIDER_CASES)(
  "$name: an image is read or attached if the model can see, and else it is told",
  async (provider) => {
    const files = { "a.jpg": PNG, "b.png": PNG };
    const r = await providerRig(provider, steps(call("read_file", { path: "a.jpg" })), { files });
    await r.value("<<go>>", { id: 1, files: ["b.png"] });
    const due = JSON.stringify(r.provider.requests.at(-1).body);
    const sees = !/cannot see/.test(r.results()[0]);
    if (/Anthropic|OpenAI|Gemini|OpenRouter/.test(provider.name)) expect(sees).toBe(true);
    expect([due.split(PNG.toString("base64")).length - 1, due.includes("image/png")]).toEqual([
      sees ? 2 : 0,
      sees,
    ]);
    expect(JSON.stringify(r.events)).not.toContain(PNG.toString("base64"));

    r.write("a.jpg", "changed since");
    r.resume(
      r.events.slice(
        0,
        r.events.findLastIndex(({ type }) => type === "request-sent"),
      ),
    );
    await r.value("<<go>>", { id: 1, files: ["b.png"] });
    expect(JSON.stringify(r.provider.requests.at(-1).body)).toBe(due);
  },
);

test("an image that the provider refuses is left out, and the ask goes on", async () => {
  const read = steps(call("read_file", { path: "a.png" }));
  const r = await rig(
    (request) =>
      JSON.stringify(request.body).includes("image_url")
        ? { status: 400, message: "Too many pixels" }
        : read(request),
    { files: { "a.png": PNG }, settings: { model: "claude-sonnet-4-6" } },
  );
  expect([await r.value("go"), r.server.requests.at(-1).text]).toEqual([
    "done",
    expect.stringContaining("no longer shown"),
  ]);
});

test("an image is called unchanged only while requests still carry it", async () => {
  const names = Array.from({ length: 21 }, (_, n) => `${n}.png`);
  const files = Object.fromEntries(names.map((name) => [name, Buffer.concat([PNG, Buffer.from(name)])]));
  const reads = [...names, "20.png", "0.png"].map((path) => call("read_file", { path }));
  const anthropic = PROVIDER_CASES.find(({ name }) => name === "Anthropic");
  const r = await providerRig(anthropic, steps(...reads), { files });
  await r.value("<<go>>");
  expect(
    r
      .results()
      .slice(-2)
      .map((text) => text.split(/\W/)[0]),
  ).toEqual(["Unchanged", "An"]);
});
