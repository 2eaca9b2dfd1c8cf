import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { raisedBudget } from "../../extension/app/budget";
import { planOf, propose, start, withdraw } from "../../extension/app/proposals";
import { resume } from "../../extension/app/resume";
import { canResume } from "../../extension/protocol/state/selectors";
import { compiled } from "../support/launch";
import { hosted } from "./rig";

const ECHO = `/* zcode-workflow
description: Echo
args:
  word: { type: json, required: true }
  times: { type: number, default: 2 }
*/
return args;`;
const WAITS = `return await askUser("Go on?");`;

afterEach(() => void vi.restoreAllMocks());

async function waitingRun() {
  const p = await hosted();
  const request = { name: "waits", script: compiled(WAITS) };
  const run = await start((await propose(p.app, request)).id);
  await vi.waitFor(async () => expect((await p.stateOf(run.runId)).questions).toHaveLength(1), 20_000);
  const amend = async (changes) =>
    propose(p.app, { ...request, amends: await p.stateOf(run.runId), ...changes });
  return { ...p, run, amend };
}

test("what was proposed is what runs, whatever then happens to the request", async () => {
  const { app } = await hosted();
  const request = {
    name: "echo",
    script: compiled(ECHO),
    args: { word: ["shown"] },
    settings: { allowedCommands: [] },
  };
  const { id, launch } = await propose(app, request);
  expect(await app.runs.list()).toEqual([]);

  request.args.word.push("added");
  request.settings.allowedCommands.push("rm");
  expect(() => launch.settings.allowedCommands.push("rm")).toThrow(TypeError);
  expect(() => (request.script.code = "return 0")).toThrow(TypeError);
  expect(await (await start(id)).settled).toMatchObject({
    value: { word: ["shown"], times: 2 },
    settings: { allowedCommands: [] },
  });
});

test("a proposal starts once, and not if it was withdrawn or has problems", async () => {
  const { app } = await hosted();
  const proposal = (args) => propose(app, { name: "echo", script: compiled(ECHO), args });
  const [twice, withdrawn, unfit] = await Promise.all([{ word: 1 }, { word: 2 }, {}].map(proposal));
  withdraw(withdrawn.id);

  const outcomes = await Promise.allSettled([twice, twice, withdrawn, unfit].map(({ id }) => start(id)));
  expect(outcomes.map((outcome) => outcome.reason?.message)).toEqual([
    undefined,
    expect.stringContaining("no longer on offer"),
    expect.stringContaining("no longer on offer"),
    expect.stringContaining('"word" is required'),
  ]);
  expect(await app.runs.list()).toHaveLength(1);
});

test("a proposal is planned only in a trusted folder, and as an amend if it is one", async () => {
  const { app, amend } = await waitingRun();
  const script = compiled("return 1;");
  const [plain, amending] = [await propose(app, { name: "one", script }), await amend({ script })];
  expect(await planOf(plain.id, false)).toMatchObject({ isSkipped: true });
  expect(await planOf(plain.id, true)).toEqual({ steps: [], isWhole: true });
  expect(await planOf(amending.id, true)).toMatchObject({ oldSource: WAITS, live: true });
  app.requireTrust = () => {
    throw new Error("not trusted");
  };
  await expect(planOf(plain.id, true)).rejects.toThrow("not trusted");
});

test("a doubled budget counts cached tokens as the budget does", () => {
  const settings = { maxRequests: 10, maxTokens: 1000, maxCost: 1 };
  const usage = { requests: 4, tokens: 9200, cachedTokens: 9000, costUsd: 0.2 };
  expect(raisedBudget({ settings, usage }, 2)).toEqual({ maxRequests: 20, maxTokens: 2200, maxCost: 2 });
});

test("only a running run, changed in nothing but its limits, is retuned", async () => {
  const { app, run, amend, stateOf } = await waitingRun();
  const limits = { concurrency: 3, maxCost: 0.5 };
  const others = [
    {},
    { settings: { ...limits, model: "other" } },
    { settings: { ...limits, readOnly: true } },
    { settings: limits, name: "renamed" },
    { settings: limits, script: compiled(`${WAITS} // edited`) },
  ];
  for (const changes of others) expect((await amend(changes)).effect, JSON.stringify(changes)).toBe("amend");

  expect(await start((await amend({ settings: limits })).id)).toEqual({ runId: run.runId });
  expect(await stateOf(run.runId)).toMatchObject({ status: "running", settings: limits });
  await app.runs.control(run.runId, { kind: "stop", reason: "user" });
  expect((await amend({ settings: { concurrency: 4 } })).effect).toBe("amend");
});

test("a run that a failed amend stopped can be resumed, until it has a successor", async () => {
  const { app, run, amend } = await waitingRun();
  const { id } = await amend({ script: compiled("return 1;") });
  const mkdir = fs.mkdirSync;
  vi.spyOn(fs, "mkdirSync").mockImplementation((folder, options) => {
    if (/dwfrun-[\w-]+$/.test(folder) && !folder.endsWith(run.runId))
      throw new Error("ENOSPC: no space left");
    return mkdir(folder, options);
  });
  await expect(start(id)).rejects.toThrow("could not be stored");
  vi.restoreAllMocks();

  expect((await app.runs.list()).map((each) => [each.reason, canResume(each)])).toEqual([
    ["superseded", true],
  ]);
  await resume(app, run.runId);
  expect(await (await start(id)).settled).toMatchObject({ value: 1 });
  expect(canResume(await app.runs.summaryOf(run.runId))).toBe(false);
  await expect(resume(app, run.runId)).rejects.toThrow("superseded");
});

test("a resume that the user declines changes nothing, and says when it raises the budget", async () => {
  const { app, run, user, stateOf } = await waitingRun();
  await app.runs.control(run.runId, { kind: "stop", reason: "user" });
  const { seq } = await stateOf(run.runId);
  user.agrees = false;
  await expect(resume(app, run.runId, { settings: { maxRequests: 999 } })).rejects.toThrow("Not approved");
  expect(user.asked).toMatchObject([{ topic: "resume", detail: expect.stringContaining("999 requests") }]);
  expect(await stateOf(run.runId)).toMatchObject({ seq, status: "stopped" });
});
