// Each way in which a provider answers or fails, through `vscode.lm` and a real run.
import assert from "node:assert/strict";
import { call, gate, submit } from "../scriptedModel.mjs";
import { until, writeFiles } from "../workspace.mjs";
import { finish, folder, model, replies, runsHere, start, test } from "./harness.mjs";

const ASK = `try { return await agent("a", "You are terse.").ask("Say it."); }
  catch (error) { return "caught " + (error as { code: string }).code; }`;
const TYPED = 'return await agent("a").ask<{ count: number }>("Count.");';
const lastSent = () => JSON.stringify(model.requests.at(-1).messages.at(-1));

test("the persona goes as a user message, and reported usage is counted exactly", async () => {
  const text = "A reply long enough to be streamed in more than one piece, 也有中文.";
  replies({ text, usage: { prompt_tokens: 70, completion_tokens: 7 } });
  const { value, usage } = await finish(ASK);
  assert.equal(value, text);
  assert.deepEqual(usage, {
    requests: 1,
    tokens: 77,
    estimated: false,
    inputTokens: 70,
    cachedTokens: 0,
    outputTokens: 7,
  });
  const persona = model.requests[0].messages.find(({ texts }) => /You are terse/.test(texts.join()));
  assert.equal(persona.role, "user");
});

test("Copilot's charge is the cost, and its cache reads are counted apart", async () => {
  const usage = { prompt_tokens: 70, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } };
  replies({ text: "done", usage: { ...usage, copilot_usage: { total_nano_aiu: 50e9 } } });
  const { inputTokens, cachedTokens, costUsd } = (await finish(ASK)).usage;
  assert.deepEqual([inputTokens, cachedTokens, costUsd], [10, 60, 0.5]);
});

test("thinking goes back as it came, and an effort reaches the provider", async () => {
  const thinking = { value: "Hm.", id: "t1", metadata: { signature: "sealed" } };
  replies({ ...call("list_files", { pattern: "*.none" }), thinking }, "done");
  assert.equal((await finish(ASK, { model: "scripted/large$high" })).value, "done");
  assert.deepEqual(
    model.requests[1].messages.flatMap(({ thoughts }) => thoughts),
    [thinking],
  );
  assert.equal(model.requests[1].effort, "high");
});

test("when the editor crosses two requests, neither ask acts on the other's reply", async () => {
  const bothSent = gate();
  model.respond(async ({ prompt, results }) => {
    const name = /I am (\w+)/.exec(prompt)[1];
    const isFirstTry = model.requests.length <= 2;
    if (model.requests.length === 2) bothSent.open();
    // Under one id, whichever ends first is delivered to the later request. Here that is the earlier one's.
    if (isFirstTry) await (name === firstName() ? bothSent : gate());
    return results.length > 0 ? name : call("write_file", { path: `${name}.txt`, content: name });
  });
  const firstName = () => /I am (\w+)/.exec(model.requests[0].prompt)[1];
  const runs = await runsHere();
  const { random } = Math;
  Math.random = () => 0.5;
  const { runId, settled } = await start(
    'return await Promise.all(["ann", "bob"].map((name) => agent(name).ask(`I am ${name}.`)));',
  );
  await bothSent.finally(() => (Math.random = random));

  const held = await until(async () => Object.keys((await runs.load(runId)).state.providerWaits)[0]);
  const { state } = await runs.load(runId);
  assert.match(state.providerWaits[held].cause, /mix up replies/);
  assert.deepEqual([state.usage.requests, state.changes], [1, []]);
  // In place of the five minutes that the displaced request would be given.
  await runs.control(runId, { kind: "retryAsk", nodeId: state.stepIds.find((id) => id !== held) });
  const { value, changes } = await settled;
  assert.deepEqual(value, ["ann", "bob"]);
  assert.deepEqual(changes.map(({ nodeId, path }) => `${nodeId} ${path}`).sort(), [
    "ask#1@1 ann.txt",
    "ask#1@2 bob.txt",
  ]);
});

test("usage is marked as estimated when a model reports none", async () => {
  replies({ text: "done", usage: false });
  const { value, usage } = await finish(ASK, { model: "scripted/small" });
  assert.deepEqual([value, usage.requests, usage.estimated], ["done", 1, true]);
});

for (const id of ["scripted/large", "scripted/auto"]) {
  test(`${id} gets the results of parallel tool calls in one message`, async () => {
    writeFiles(folder.uri.fsPath, { "one.txt": "first", "two.txt": "second" });
    const calls = ["one.txt", "two.txt"].map((path) => ({ name: "read_file", input: { path } }));
    replies({ text: "I will read both of these files before I say anything about them.", calls }, "done");
    assert.equal((await finish(ASK, { model: id })).value, "done");
    assert.match(
      JSON.stringify(model.requests[1].messages.find(({ results }) => results.length === 2)),
      /first.*second/,
    );
  });
}

test("a schema with tuples, nulls, unions and recursion goes out in a form that providers take", async () => {
  const value = { pair: ["a", 1], note: null, kids: [] };
  replies(submit(value));
  const state = await finish(`
    interface Tree { pair: [string, number]; note: string | null; kids: Tree[] }
    return await agent("a").ask<Tree | number[]>("Grow it.");`);
  assert.deepEqual(state.value, value);
});

test("a nudge requires the one tool that submits", async () => {
  replies("It is three.", submit({ count: 3 }));
  assert.deepEqual((await finish(TYPED)).value, { count: 3 });
  assert.ok(model.requests[1].toolRequired);
});

for (const [name, reply] of [
  ["arrive empty", call("submit_result", {})],
  ["make the provider throw", { error: "invalidToolJson" }],
]) {
  test(`broken arguments that ${name} are reported as broken JSON`, async () => {
    replies(reply, submit({ count: 3 }));
    assert.deepEqual((await finish(TYPED)).value, { count: 3 });
    assert.match(lastSent(), /JSON/);
  });
}

test("a reply cut off at the output limit is continued", async () => {
  replies(
    call("list_files", { pattern: "*.none" }),
    { text: "The first half", usage: false },
    " and the second.",
  );
  assert.equal((await finish(ASK)).value, "The first half and the second.");
});

for (const error of ["blocked", "rateLimited", "wrapped", "serverError", "network"]) {
  test(`${error} is waited out, unseen by the script`, async () => {
    replies({ error }, "done");
    const { value, usage, steps } = await finish(ASK);
    assert.deepEqual([value, usage.requests], ["done", 1]);
    assert.ok(steps["ask#1@1"].timeline.some(({ status }) => status === "waiting"));
  });
}

test("a stream that breaks midway leaves none of its text in the answer", async () => {
  replies({ text: "Half of a", error: "network" }, "whole");
  assert.equal((await finish(ASK)).value, "whole");
});

for (const error of ["noChoices", "tooLong"]) {
  test(`${error} gets the model another try`, async () => {
    replies({ error }, "done");
    assert.equal((await finish(ASK)).value, "done");
  });
}

for (const [error, code] of [
  ["filtered", "DriverError"],
  ["badRequest", "DriverError"],
  ["tokenLimit", "ContextLimit"],
]) {
  test(`${error} fails only its ask, as ${code}`, async () => {
    replies({ error });
    assert.equal((await finish(ASK)).value, `caught ${code}`);
  });
}

for (const [error, advice] of [
  ["quota", /quota is back/],
  ["quotaWithCode", /quota is back/],
  ["noPermissions", /choose Allow/],
  ["notFound", /another model/],
]) {
  test(`${error} stops the run at the first sign, and it resumes`, async () => {
    replies({ error }, "done");
    const stopped = await finish(
      "return await Promise.all([1, 2, 3].map((n) => agent().ask(`Say ${n}.`)));",
      { concurrency: 1 },
    );
    assert.deepEqual([stopped.reason, model.requests.length, stopped.usage.requests], ["provider", 1, 0]);
    assert.match(stopped.error.message, advice);
    const resumed = await (await runsHere()).resume(stopped.runId);
    assert.equal((await resumed.settled).status, "completed");
  });
}

test("an unknown default model starts nothing", async () => {
  await assert.rejects(start(ASK, { model: "scripted/gone" }), /scripted\/gone" is not available/);
});

test("a long conversation is compacted before the provider would prune it", async () => {
  const paths = Array.from({ length: 14 }, (_, index) => `long${index}.txt`);
  const text = "A line of ordinary words to fill the context.\n".repeat(120);
  writeFiles(folder.uri.fsPath, Object.fromEntries(paths.map((path) => [path, text])));
  let reads = 0;
  model.respond(({ prompt }) =>
    /summar/i.test(prompt) && reads > 0 && !/Say it/.test(prompt)
      ? "Read it often."
      : reads < paths.length
        ? call("read_file", { path: paths[reads++] })
        : "done",
  );
  const { runId, value } = await finish(ASK, { model: "scripted/small" });
  assert.equal(value, "done");
  const { events } = await (await runsHere()).load(runId);
  assert.ok(events.some(({ entry }) => entry?.kind === "compaction"));
  assert.match(JSON.stringify(model.requests.at(-1).messages), /You are terse.*Say it/);
});

for (const [kind, value] of [
  ["stopAsk", "caught Cancelled"],
  ["retryAsk", "done"],
]) {
  test(`${kind} works although the provider ignores cancellation`, async () => {
    replies(gate(), "done");
    const { runId, settled } = await start(ASK);
    await until(() => model.requests.length === 1);
    await (await runsHere()).control(runId, { kind, nodeId: "ask#1@1" });
    assert.equal((await settled).value, value);
  });
}
