import { expect, test } from "vitest";
import { call, never, say, steps, submit, together } from "../support/modelServer";
import { COUNT, matching, rig, until } from "./rig";

test("wherever a crash falls, no reply is bought twice and no question is answered twice", async () => {
  const script = steps(
    together(call("read_file", { path: "a.txt" }), call("write_file", { path: "b.txt", content: "b" })),
    never(),
    call("escalate", { question: "How many?" }),
    submit({ n: "one" }),
    submit({ n: 1 }),
  );
  const r = await rig(
    (request) => (request.results.length === 4 && !request.body.tool_choice ? say("One.") : script(request)),
    { files: { "a.txt": "a" } },
  );
  async function finish() {
    const answering = setInterval(
      () => r.state.questions.forEach((q) => r.agents.answerQuestion(q.questionId, "1")),
      1,
    );
    expect(await r.value("count", { id: 1, schema: COUNT }).finally(() => clearInterval(answering))).toEqual({
      n: 1,
    });
  }
  await finish();
  const whole = r.events;
  expect(r.server.requests).toHaveLength(5);

  for (let length = 0; length <= whole.length; length++) {
    r.resume(whole.slice(0, length));
    const bought = r.entries("reply").length;
    await finish();
    expect(r.server.requests.length, `after ${length} events`).toBe(5 - bought);
    expect(r.eventsOf("escalation-resolved")).toHaveLength(1);
    expect(r.entries("toolStarted").length).toBeLessThanOrEqual(1);
  }
});

test("a command that was cut off is not repeated, and its outcome is reported as unknown", async () => {
  const command = `node -e "require('fs').appendFileSync('calls', 'x')"`;
  let syncs = 0;
  const r = await rig(steps(call("run_command", { command })), {
    settings: { allowedCommands: ["node"] },
    sync: async () => {
      syncs++;
      expect([r.events.at(-1).entry.kind, r.exists("calls")]).toEqual(["toolStarted", false]);
    },
  });
  await r.value("go", { id: 1 });
  r.resume(
    r.events.slice(
      0,
      r.events.findIndex(({ entry }) => entry?.kind === "toolResult"),
    ),
  );
  await r.value("go", { id: 1 });
  expect([r.read("calls"), syncs]).toEqual(["x", 1]);
  expect(r.server.requests[0].results[0]).toMatch(/outcome is unknown/);
});

test("repairs are counted across sessions", async () => {
  const r = await rig(({ results }) => (results.length === 2 ? never() : submit({ n: "x" })));
  r.ask("count", { id: 1, schema: COUNT });
  await until(() => r.server.requests.length === 3);
  r.resume();
  r.server.model = () => submit({ n: "x" });
  expect((await r.error("count", { id: 1, schema: COUNT })).code).toBe("ValidationFailed");
  expect(r.server.requests).toHaveLength(2);
});

test("an open question is asked again under the same id, and a fourth is refused", async () => {
  const r = await rig(steps(...[1, 2, 3, 4].map((n) => call("escalate", { question: `Q${n}?` }))));
  r.ask("go", { id: 1 });
  const { questionId } = await until(() => r.state.questions[0]);
  expect(questionId).toMatch(/^dwfq-/);
  r.resume();
  const done = r.value("go", { id: 1 });
  expect((await until(() => r.state.questions[0])).questionId).toBe(questionId);
  for (const n of [1, 2, 3]) {
    expect(r.agents.answerQuestion((await until(() => r.state.questions[0])).questionId, `A${n}`)).toBe(true);
  }
  await done;
  expect(r.agents.answerQuestion(questionId, "again")).toBe(false);
  expect(r.results()).toEqual(matching(/A1/, /A2/, /A3/, /budget_exhausted/));
});

test("the script's own question needs no model, and its answer survives a crash", async () => {
  const r = await rig(never);
  const ask = () => r.agents.askUser({ nodeId: "hole#1@1", question: "Ship?" }, new AbortController().signal);
  const first = ask();
  r.agents.answerQuestion(r.state.questions[0].questionId, "yes");
  r.resume();
  await first.catch(() => {});
  expect(await ask()).toEqual({ kind: "settled", outcome: { ok: true, value: "yes" } });
});

test.each([
  ["a request", never()],
  ["a question", together(call("escalate", { question: "?" }), call("list_files", { pattern: "*" }))],
])("an ask stopped during %s records no more, and its subagent can go on", async (_, reply) => {
  const r = await rig(({ tag }) => (tag === "first" ? reply : say("ok")));
  const stop = new AbortController();
  const first = r.ask("<<first>>", { subagent: 1, signal: stop.signal });
  await until(() => (reply instanceof Promise ? r.server.requests.length : r.state.questions.length));
  stop.abort();
  const recorded = r.events.length;
  await expect(first).rejects.toThrow();
  expect(await r.value("<<second>>", { subagent: 1 })).toBe("ok");
  expect(r.events.slice(recorded).filter(({ nodeId }) => nodeId === "ask#1@1")).toEqual([]);
});

test("a reused ask's transcript is part of the conversation", async () => {
  let reused = [];
  const r = await rig(({ tag }) => say(`answer to ${tag}`), { reusedEntries: () => reused });
  await r.value("<<one>>", { subagent: 1 });
  reused = r.eventsOf("node-progress");
  r.resume([]);
  await r.value("<<two>>", { subagent: 1 });
  expect(r.server.requests[0].text).toMatch(/answer to one[^]*<<two>>/);
});

test("the journal grows with new content only", async () => {
  const sizeAfter = async (rounds) => {
    const r = await rig(
      steps(
        ...Array.from({ length: rounds }, (_, n) => call("read_file", { path: "a.txt", endLine: 100 + n })),
      ),
      {
        files: { "a.txt": "a" },
      },
    );
    await r.value("read");
    return JSON.stringify(r.events).length;
  };
  expect((await sizeAfter(60)) / (await sizeAfter(15))).toBeLessThan(4.1);
});
