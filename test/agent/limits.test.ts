import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { conform, violationsOf } from "../../extension/base/validate";
import { call, never, refuse, say, steps, submit, together } from "../support/modelServer";
import { COUNT, rig, until } from "./rig";

const read = (path) => call("read_file", { path });
const node = (code) => call("run_command", { command: `node -e "${code}"` });
const settings = { allowedCommands: ["node"] };

test.each([
  ["one call", [read("a")]],
  ["two calls in turn", [read("a"), call("list_files", { pattern: "*" })]],
  ["a command whose timing differs", [node("console.log('took', process.pid, 'ms')")]],
  [
    "a failed edit beside a result",
    [together(call("edit_file", { path: "a", oldText: "z", newText: "" }), submit({ n: 1 }))],
  ],
])("an ask that repeats %s is warned, and then fails alone", async (_, replies) => {
  let round = 0;
  const r = await rig(() => replies[round++ % replies.length], { files: { a: "x" }, settings });
  expect((await r.error("go", { schema: COUNT })).code).toBe("NoProgress");
  expect([round <= 9, r.server.requests.at(-1).text.match(/You are repeating/g).length]).toEqual([true, 1]);
  r.server.model = () => say("ok");
  expect(await r.value("again")).toBe("ok");
});

test("the same check after each of several edits is no loop", async () => {
  const edits = Array.from({ length: 8 }, (_, n) => [
    call("write_file", { path: "a", content: `${n % 2}` }),
    read("missing"),
  ]);
  const r = await rig(steps(...edits.flat()));
  expect([await r.value("go"), r.entries("notice")]).toEqual(["done", []]);
});

test.each([
  ["a request", never],
  ["a command", () => node("setTimeout(() => {}, 60000)")],
])("a time limit ends %s, and the subagent can be asked again", async (_, model) => {
  const r = await rig(model, { settings });
  expect((await r.error("go", { subagent: 1, timeoutMs: 1000 })).code).toBe("Timeout");
  r.server.model = () => say("ok");
  expect(await r.value("again", { subagent: 1 })).toBe("ok");
});

test("a time limit does not count a back-off or the wait for a person", async () => {
  const replies = [
    say("warm"),
    refuse(429, "rate_limit_exceeded", { "retry-after": "2" }),
    call("escalate", { question: "Which?" }),
    say("ok"),
  ];
  const r = await rig(() => replies.shift());
  await r.value("Load the provider's library.");
  const asked = r.value("go", { timeoutMs: 1800 });
  const { questionId } = await until(() => r.state.questions[0]);
  await sleep(2000);
  r.agents.answerQuestion(questionId, "That one.");
  expect(await asked).toBe("ok");
});

test.each([
  ["before a failed read", together(submit({ n: 1 }), read("missing"))],
  ["after a failed read", together(read("missing"), submit({ n: 1 }))],
  ["after a failing command", together(node("process.exit(1)"), submit({ n: 1 }))],
])("a result sent %s is not accepted, and costs no repair", async (_, first) => {
  const r = await rig(({ results }) => (results.length > 0 ? submit({ n: 2 }) : first), { settings });
  expect([await r.value("go", { schema: COUNT }), r.eventsOf("node-repairing")]).toEqual([{ n: 2 }, []]);
});

const list = (items) => ({ type: "array", items });
const [TEXT, NUMBER] = [{ type: "string" }, { type: "number" }];

test.each([
  [list(list(COUNT)), JSON.stringify([JSON.stringify(['{"n":1}'])]), [[{ n: 1 }]]],
  [{ anyOf: [list(NUMBER), TEXT] }, "[1]", "[1]"],
  [{ anyOf: [{ type: "null" }, COUNT] }, ' {"n":1}', { n: 1 }],
  [list({}), ["[1]"], ["[1]"]],
])("for %j, a model's %j is %j", (schema, given, value) => {
  expect(conform(schema, given)).toEqual({ value, violations: [] });
});

test("a JSON string must still fit, and only a model's is read", () => {
  expect(conform(list(NUMBER), '["a"]').violations).toMatchObject([{ path: "$[0]" }]);
  expect(conform(list(NUMBER), "[1").violations).toMatchObject([{ path: "$" }]);
  expect(violationsOf(list(NUMBER), "[1]")).toHaveLength(1);
});

test("an ask that loops is warned even if earlier results of its were rejected", async () => {
  const replies = [submit({ n: "a" }), submit({ n: "b" })];
  const r = await rig(() => replies.shift() ?? read("missing"));
  expect((await r.error("go", { schema: COUNT })).code).toBe("NoProgress");
  expect(r.server.requests.at(-1).text).toContain("You are repeating");
});
