import { createRequire } from "node:module";
import { expect, test } from "vitest";
import type { RunEvent } from "../../extension/protocol/events";
import { GraphStepFinder } from "../../extension/protocol/panels/counts";
import type { ScriptCheck } from "../../extension/protocol/script";
import { countsAt } from "../../webview-ui/graph/progress";
import { indexOf } from "../../webview-ui/graph/ScriptIndex";
import { VIEWS } from "../../webview-ui/graph/views";
import { stateOf } from "../support/stateOf";

const { compile } = createRequire(import.meta.url)("../../dist/compiler.js");

test("an ask that two subagents make in two phases is counted where it happened", async () => {
  const source = `const judges = [agent("Left"), agent("Right")];
    async function hear() { for (const judge of judges) await judge.ask("Well?"); }
    phase("First"); await hear();
    phase("Second"); await hear();`;
  const graphs = ((await compile({ source })).check as ScriptCheck).graphs!;
  const events = [
    ["actor#1@1", "First"],
    ["actor#2@1", "First"],
    ["actor#2@1", "First"],
    ["actor#1@1", "Second"],
  ].map(
    ([actorId, phase], at) =>
      ({
        type: "node-queued",
        nodeId: `ask#1@${at + 1}`,
        phase,
        input: { kind: "ask", actorId },
      }) as RunEvent,
  );
  const counts = new GraphStepFinder(graphs).counts(stateOf("run", events));
  const shown = graphs.causal.steps.map(({ id, lane, phase }) => `${phase} ${lane}: ${counts[id]!.queued}`);
  expect(shown.sort()).toEqual([
    "phase#1 actor#1: 1",
    "phase#1 actor#2: 2",
    "phase#2 actor#1: 1",
    "phase#2 actor#2: 0",
  ]);
});

test("each member of a small fan-out counts its own asks in the handoff graph", async () => {
  const source = `await Promise.all(["a", "b", "c"].map((name) => agent(\`Judge \${name}\`).ask("Well?")));`;
  const index = indexOf((await compile({ source })).check, source)!;
  const queued = [1, 2, 3].map((n) => ({
    type: "node-queued",
    nodeId: `ask#1@${n}`,
    input: { kind: "ask", actorId: `actor#1@${n}` },
  }));
  const events = [
    ...queued,
    { type: "node-settled", nodeId: "ask#1@2", outcome: { ok: false } },
  ] as RunEvent[];
  const counts = new GraphStepFinder(index.graphs).counts(stateOf("run", events));
  const shownIn = (view: "causal" | "handoff") =>
    VIEWS[view](index)
      .tiles.filter(({ steps }) => steps.length > 0)
      .map(({ steps }) => countsAt(steps, counts))
      .map(({ queued, failed }) => [queued, failed]);
  expect(shownIn("causal")).toEqual([[2, 1]]);
  expect(shownIn("handoff")).toEqual([
    [1, 0],
    [0, 1],
    [1, 0],
  ]);
});
