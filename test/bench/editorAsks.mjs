// Runs inside the extension host: a workflow's asks, then the very same requests with nothing around them.
import assert from "node:assert/strict";
import * as vscode from "vscode";
import { activate, finish, leaveResults, model } from "../editor/host/harness.mjs";

const COUNT = 1000;
const AT_ONCE = 8;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each round asks something new, or the cache would answer it. */
async function workflow(round) {
  const script = `await Promise.all(Array.from({ length: ${COUNT} }, (_, n) => agent().ask("Say ${round} " + n)));`;
  model.respond(() => "ok");
  const { asks } = await finish(script, { concurrency: AT_ONCE, maxRequests: COUNT, maxTokens: 1e9 });
  assert.deepEqual([asks.completed, model.requests.length], [COUNT, COUNT]);
}

async function bare() {
  const [chat] = await vscode.lm.selectChatModels({ vendor: "scripted", id: "large" });
  const pending = model.requests;
  model.respond(() => "ok");
  async function lane() {
    for (let request; (request = pending.pop());) {
      const messages = request.messages.map(({ texts }) =>
        vscode.LanguageModelChatMessage.User(texts.join("")),
      );
      const { text } = await chat.sendRequest(messages, { tools: request.tools });
      for await (const piece of text) assert.equal(piece, "ok");
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

export async function run() {
  await activate();
  const rounds = [];
  // The first round starts the language server and warms both paths, so the last is the one that counts.
  while (rounds.length < 2)
    rounds.push({ ours: await timed(() => workflow(rounds.length)), baseline: await timed(bare) });
  leaveResults({ asked: COUNT, ...rounds.at(-1) });
}
