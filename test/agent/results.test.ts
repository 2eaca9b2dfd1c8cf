import { expect, test } from "vitest";
import { call, refuse, say, steps, submit, together } from "../support/modelServer";
import { COUNT, rig } from "./rig";

const typed = { schema: COUNT };
const inOrder =
  (...replies) =>
  () =>
    replies.shift();

test("a subagent keeps its conversation, and each request extends the one before", async () => {
  const r = await rig(({ tag }) => (tag === "two" ? submit({ n: 2 }) : say(`answer to ${tag}`)), {
    files: { "AGENTS.md": "\uFEFFUse tabs.\r\n" },
  });
  const same = { subagent: 1, persona: { system: "You count." }, submit: { kind: "mono", schema: COUNT } };
  expect(await r.value("<<one>>", same)).toBe("answer to one");
  expect(await r.value("<<two>>", { ...same, ...typed })).toEqual({ n: 2 });
  expect(await r.value("<<three>>", same)).toBe("answer to three");
  const bodies = r.server.requests.map(({ body }) => body);
  expect(bodies[0].messages[0].content).toMatch(/no web search[^]*\nUse tabs\.\n[^]*You count\.$/);
  for (const [earlier, later] of [bodies.slice(0, 2), bodies.slice(1)]) {
    expect(later.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
    expect(later.tools).toEqual(earlier.tools);
  }
  expect(r.state.usage).toMatchObject({ requests: 3, tokens: 300, estimated: false });
});

test("a persona's model goes through the map, and its level becomes the effort", async () => {
  const r = await rig(() => say("ok"), { settings: { modelMap: { "zai/glm": "local$low" } } });
  for (const model of [undefined, "zai/glm$high", "other$high", "constructor"])
    await r.value("hi", { persona: { model } });
  expect(r.server.requests.map(({ body }) => [body.model, body.reasoning_effort])).toEqual([
    ["scripted", undefined],
    ["local", "low"],
    ["other", "high"],
    ["constructor", undefined],
  ]);
});

test("repairs are bounded and marked, and the work is kept", async () => {
  const r = await rig(() => ({ ...submit({ n: "many" }), text: "My analysis." }));
  expect(await r.error("count", typed)).toMatchObject({
    code: "ValidationFailed",
    violations: [{ path: "$.n", expected: "number", got: 'string "many"' }],
    finalText: 'My analysis.\n\n{"result":{"n":"many"}}',
  });
  expect([r.server.requests.length, r.eventsOf("node-repairing").length]).toEqual([4, 3]);
});

test.each([
  ["a JSON string", submit('{"n":1}')],
  ["fields without `result`", call("submit_result", { n: 1 })],
  ["a second submission", together(submit({ n: 1 }), submit({ n: "two" }))],
])("%s costs no repair", async (_, reply) => {
  const r = await rig(() => reply);
  expect(await r.value("count", typed)).toEqual({ n: 1 });
  expect(r.server.requests).toHaveLength(1);
});

test("a string result that looks like JSON stays a string", async () => {
  const r = await rig(() => submit("12"));
  expect(await r.value("count", { schema: { type: "string" } })).toBe("12");
});

test.each(['{"result": {"n": 1', "{}", "[]"])(
  "arguments of %s are called broken JSON, not a missing field",
  async (json) => {
    const broken = (tool) => ({ calls: [{ tool, json }] });
    const r = await rig(steps(broken("submit_result"), broken("read_file"), submit({ n: 1 })));
    expect(await r.value("count", typed)).toEqual({ n: 1 });
    for (const text of r.results().slice(0, 2)) expect(text).toMatch(/JSON.*broken/);
  },
);

test("one nudge forces the tool, alone; then the ask fails with its text", async () => {
  const r = await rig(() => say("About three."));
  expect(await r.error("count", typed)).toMatchObject({
    code: "ResultNotSubmitted",
    finalText: "About three.",
  });
  const [, nudged, ...more] = r.server.requests;
  expect([nudged.tools.map(({ name }) => name), nudged.body.tool_choice, more]).toEqual([
    ["submit_result"],
    "required",
    [],
  ]);
  expect(r.eventsOf("node-nudged")).toHaveLength(1);
});

test("a provider that cannot force a tool is asked plainly", async () => {
  const r = await rig(inOrder(say("Three."), refuse(400, "unsupported tool_choice"), submit({ n: 3 })));
  expect(await r.value("count", typed)).toEqual({ n: 3 });
  expect([r.server.requests[2].body.tool_choice, r.state.usage.requests]).toEqual([undefined, 2]);
});

test("a subagent with several result types is given each with its task", async () => {
  const r = await rig(() => submit({ n: 1 }));
  await r.value("count", { ...typed, submit: { kind: "generic" } });
  expect(r.server.requests[0].text).toContain(JSON.stringify(COUNT));
});

test("a reply cut off at the output limit is continued and joined, but not for ever", async () => {
  const r = await rig(inOrder({ text: "one, t", finish: "length" }, say("wo")));
  expect(await r.value("count")).toBe("one, two");
  r.server.model = () => ({ text: "x", finish: "length" });
  expect(await r.error("count")).toMatchObject({ code: "DriverError", finalText: "xxxx" });
});

test("an empty reply is not taken for the answer", async () => {
  const r = await rig(inOrder(call("list_files", { pattern: "*" }), say(""), say("Nothing here.")));
  expect(await r.value("look")).toBe("Nothing here.");
});

test("repeated or missing call ids, odd tool names and half characters never spoil the conversation", async () => {
  const odd = (id) => ({ calls: [{ tool: "web.search", json: "{}", id }] });
  const r = await rig(steps(odd("same"), odd("same"), odd("")));
  expect(await r.value("😀".slice(0, 1))).toBe("done");
  expect(r.results()[0]).toMatch(/no tool web\.search.*read_file/);
});

test("a filtered reply or a bad request fails that ask alone", async () => {
  const r = await rig(inOrder({ finish: "content_filter" }, refuse(400, "no good"), say("ok")));
  expect((await r.error("a", { subagent: 1 })).message).toMatch(/filtered the reply/);
  expect((await r.error("b", { subagent: 1 })).message).toMatch(/no good/);
  expect(await r.value("c", { subagent: 1 })).toBe("ok");
  expect(r.state.usage.requests).toBe(2);
});

test("a model that keeps breaking its JSON does not spend the whole budget", async () => {
  const r = await rig(() => ({ calls: [{ tool: "write_file", json: '{"path": "a' }], finish: "length" }));
  expect((await r.error("write")).message).toMatch(/cut off or unusable 4 times/);
  expect(r.server.requests).toHaveLength(4);
});

test("words from an earlier round are not joined to an answer that began with an empty piece", async () => {
  const look = { ...call("list_files", { pattern: "*" }), text: "Let me look." };
  const r = await rig(inOrder(look, { text: "", finish: "length" }, say("Nothing.")));
  expect(await r.value("look")).toBe("Nothing.");
});

test("a number too large to hold is repaired", async () => {
  const r = await rig(
    steps({ calls: [{ tool: "submit_result", json: '{"result":{"n":1e999}}' }] }, submit({ n: 1 })),
  );
  expect(await r.value("count", typed)).toEqual({ n: 1 });
  expect(r.results()[0]).toMatch(/got number Infinity/);
});

test("after maxRounds it must answer, also across sessions, and a further call is not run", async () => {
  const write = ({ results }) => call("write_file", { path: `${results.length}.txt`, content: "x" });
  const r = await rig((request) => (request.body.tool_choice ? submit({ n: 1 }) : write(request)));
  const options = { id: 1, schema: COUNT, persona: { maxRounds: 2 } };
  expect([await r.value("go", options), r.server.requests.length]).toEqual([{ n: 1 }, 3]);

  r.resume(
    r.events.slice(
      0,
      r.events.findIndex(({ entry }) => entry?.kind === "notice"),
    ),
  );
  r.server.model = write;
  expect(await r.error("go", options)).toMatchObject({
    code: "ResultNotSubmitted",
    message: expect.stringContaining("maxRounds of 2"),
  });
  expect([r.server.requests.length, r.exists("1.txt"), r.exists("2.txt")]).toEqual([1, true, false]);
  expect((await r.error("go", { persona: { maxRounds: 0.5 } })).message).toMatch(/whole number/);
});
