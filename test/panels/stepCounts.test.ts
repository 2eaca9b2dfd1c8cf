import { createRequire } from "node:module";
import { expect, test } from "vitest";
import type { RunEvent } from "../../extension/protocol/events";
import { StepFinder } from "../../extension/protocol/panelCounts";
import { stateOf } from "../../extension/protocol/reducer";
import type { ScriptCheck } from "../../extension/protocol/script";

const { compile } = createRequire(import.meta.url)("../../dist/compiler.js");

test("an ask that two subagents make in two phases is counted where it happened", async () => {
  const source = `const judges = [agent("Left"), agent("Right")];
    async function hear() { for (const judge of judges) await judge.ask("Well?"); }
    phase("First"); await hear();
    phase("Second"); await hear();`;
  const { causal } = ((await compile({ source })).check as ScriptCheck).graphs!;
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
  const counts = new StepFinder(causal).counts(stateOf("run", events));
  const shown = causal.steps.map(({ id, lane, phase }) => `${phase} ${lane}: ${counts[id]!.queued}`);
  expect(shown.sort()).toEqual([
    "phase#1 actor#1: 1",
    "phase#1 actor#2: 2",
    "phase#2 actor#1: 1",
    "phase#2 actor#2: 0",
  ]);
});
