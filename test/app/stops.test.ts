import { expect, test } from "vitest";
import { doubledWhereSpent, raiseBudget } from "../../extension/app/budget";
import { propose, start } from "../../extension/app/proposals";
import { resume } from "../../extension/app/resume";
import { whileSameStop } from "../../extension/app/sameStop";
import { emptyRunState } from "../../extension/protocol/state/runState";
import { summarise } from "../../extension/protocol/state/summary";
import { spentWords } from "../../extension/wording/budget";
import { compiled } from "../support/launch";
import { hosted } from "./rig";

async function stoppedByItself() {
  const p = await hosted();
  const script = compiled('await stopRun("Deploy, then resume."); return "done";');
  const { runId, settled } = await start((await propose(p.app, { name: "deploy", script })).id);
  await settled;
  return { ...p, runId };
}

test("a script's own stop needs the user until they leave it stopped, and it still resumes", async () => {
  const { app, runId } = await stoppedByItself();
  expect(await app.runs.summaryOf(runId)).toMatchObject({ needsYou: 1, pause: "Deploy, then resume." });
  await app.runs.control(runId, { kind: "stop", reason: "user" });
  expect(await app.runs.summaryOf(runId)).toMatchObject({ status: "stopped", needsYou: 0 });
  expect(await (await resume(app, runId)).settled).toMatchObject({ status: "completed", value: "done" });
});

test("a raise that has been overtaken lowers nothing and resumes nothing", async () => {
  const { app, runId, stateOf } = await stoppedByItself();
  await expect(raiseBudget(app, runId, { maxRequests: 20 }, true)).rejects.toThrow("raised since");
  await expect(resume(app, runId, { raise: { maxRequests: 200 } })).rejects.toThrow("raised since");
  expect((await stateOf(runId)).status).toBe("stopped");
  const { settled } = await resume(app, runId, { raise: { maxRequests: 20, maxCost: 50 } });
  expect((await settled).settings).toMatchObject({ maxRequests: 200, maxCost: 50 });
});

test("a button that was offered for an earlier stop does not answer a script's own", async () => {
  const { app, runId } = await stoppedByItself();
  const paused = await app.runs.summaryOf(runId);
  const press = (offered) => whileSameStop(app.runs, offered, () => "acted")();
  const earlier = ["interrupted", "provider", "budget"].map((reason) => ({ reason, pause: undefined }));
  for (const stop of [...earlier, { activeMs: paused.activeMs - 1 }])
    await expect(press({ ...paused, ...stop })).rejects.toThrow("no longer waiting");
  expect(await press(paused)).toBe("acted");
  await app.runs.control(runId, { kind: "stop", reason: "user" });
  await expect(press(paused)).rejects.toThrow("no longer waiting");
});

test("only the budget that was reached is named and doubled", () => {
  const settings = { maxRequests: 10, maxTokens: 1000, maxCost: 0 };
  const state = { settings, usage: { requests: 4, tokens: 9200, cachedTokens: 9000 } };
  expect(spentWords(state)).toBe("1,100 of 1,000 tokens");
  expect(doubledWhereSpent(state)).toEqual({ maxTokens: 2200 });
});

test("a run is held up only while its provider works on none of its asks", () => {
  const isHeldUp = (running, ...waits) => {
    const state = emptyRunState("run");
    return summarise({ ...state, asks: { ...state.asks, running }, providerWaits: { ...waits } }).heldUp;
  };
  const [throttled, thinking] = [{ cause: "429" }, { cause: "silent", sent: true }];
  expect([isHeldUp(0, throttled), isHeldUp(1, throttled), isHeldUp(0, throttled, thinking)]).toEqual([
    true,
    false,
    false,
  ]);
});
