// Runs inside the extension host: the sidebar's rows and the chat tools, at one size and at ten times that.
import assert from "node:assert/strict";
import * as vscode from "vscode";
import { treeItemOf } from "../../extension/editor/tree/row.ts";
import { runRows } from "../../extension/editor/tree/runRows.ts";
import { summarise } from "../../extension/protocol/state/summary.ts";
import { activate, finish, folder, leaveResults, model } from "../editor/host/harness.mjs";
import { writeFiles } from "../editor/workspace.mjs";
import { medianOf } from "./stepsKit.mjs";

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const tool = async (name, input = {}) =>
  (await vscode.lm.invokeTool(`dwf_${name}`, { input })).content[0].value;

/** One refresh of a run whose first row is open at each level. */
function refresh(rows) {
  rows.forEach(treeItemOf);
  if (rows[0].children) refresh(rows[0].children());
}

async function timingsAt(scale) {
  const [asks, saved] = [1000 * scale, 10 * scale];
  const script = `phase("Ask"); await Promise.all(Array.from({ length: ${asks} }, async (_, n) => report(await agent("A" + n).ask("Say " + n))));`;
  model.respond(() => "ok");
  const state = await finish(script, { maxRequests: asks, maxTokens: 1e9 });
  assert.equal(state.asks.completed, asks);
  for (let n = 0; n < saved; n++) {
    const source = `/* zcode-workflow\ndescription: ${n} of ${saved}\n*/\nreturn await agent().ask<number[]>("Count");`;
    writeFiles(folder.uri.fsPath, { [`.zcode/workflows/flow${n}.dwf.ts`]: source });
  }
  const listSaved = async () =>
    assert.match(await tool("listSavedWorkflows"), new RegExp(`flow${saved - 1}`));
  const run = { run_id: state.runId };
  const usually = (work) => medianOf(3, () => timed(work));
  return {
    "Refreshing the sidebar rows of a 10,000-ask run": await usually(() =>
      refresh(runRows(state, summarise(state))),
    ),
    "dwf_getWorkflowRun, 10,000 asks": await usually(() => tool("getWorkflowRun", run)),
    "dwf_waitForWorkflowRun, 10,000 asks": await usually(() => tool("waitForWorkflowRun", run)),
    "Listing 100 saved workflows": await timed(listSaved),
    "Listing 100 saved workflows again": await usually(listSaved),
  };
}

export async function run() {
  await activate();
  const [small, large] = [await timingsAt(1), await timingsAt(10)];
  leaveResults(
    Object.keys(large).map((workload) => ({ workload, small: small[workload], large: large[workload] })),
  );
}
