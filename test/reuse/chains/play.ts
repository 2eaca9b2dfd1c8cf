import assert from "node:assert/strict";
import fc from "fast-check";
import type { ReuseChoices } from "../../../extension/protocol/reuse";
import { DEFAULT_SETTINGS } from "../../../extension/protocol/settings";
import type { Launch, OwnedRun, RunListener } from "../../../extension/runs/api";
import { obedientModels } from "./model";
import { Oracle } from "./oracle";
import { chain, type Chain, changed, FILES, type Round, type Step } from "./programs";
import { filesIn, type OpenStage, writeFiles } from "./stage";

/** A run, three amends, and then a plain run beside a fresh one. Gives counts of what happened. */
async function play(
  openStage: OpenStage,
  { steps, rounds, lastEdit }: Chain,
): Promise<Record<string, number>> {
  let [requests, answers, stopAt, running] = [0, 0, undefined as number | undefined, ""];
  const stage = openStage(
    obedientModels(async () => {
      if (requests++ === stopAt) void runs.control(running, { kind: "stop", reason: "user" }).catch(() => {});
      // So that subagents overtake each other.
      for (let turns = (requests * 7) % 5; turns > 0; turns--) await new Promise(setImmediate);
    }),
  );
  const { root, runs } = stage;
  const oracle = new Oracle();
  let committed = { "a.txt": "red", "b.txt": "red", "c.txt": "blue" } as Record<string, string>;
  let model = "scripted";
  const look = () => oracle.look({ ...filesIn(root), HEAD: stage.head() }, committed);
  const launchOf = (steps: Step[], inTurn = false): Launch => {
    const { args, ...script } = stage.scriptFor(steps);
    const settings = { ...DEFAULT_SETTINGS, model, allowedCommands: ["sh"] };
    return { name: "chain", rehearsal: false, settings, ...script, args: { ...args, inTurn } };
  };
  const answerQuestions: RunListener = (events, { runId }) => {
    running = runId;
    for (const event of events.filter((each) => each.type === "escalation-raised"))
      void runs
        .control(runId, { kind: "answer", questionId: event.questionId, answer: `yes@${++answers}` })
        .catch(() => {});
  };

  async function run(launch: Launch, amends?: string, round: Partial<Round> & { isPlanned?: true } = {}) {
    const choices: ReuseChoices = { all: round.commands, leftOver: round.leftOver };
    look();
    const plan = await (amends
      ? runs.planAmend(amends, launch, true)
      : round.isPlanned && runs.plan(launch, true));
    if (plan && "unchanged" in plan && plan.unchanged) return undefined;
    [requests, stopAt] = [0, round.stopAt];
    const settle = async (starting: Promise<OwnedRun>) => (
      (running = (await starting).runId),
      (await starting).settled
    );
    let state = await settle(
      amends ? runs.amend(amends, launch, choices, answerQuestions) : runs.start(launch, answerQuestions),
    );
    if (state.reason === "user" && round.resume)
      state = await settle(runs.resume(state.runId, { rerunCommands: true }, answerQuestions));
    assert.notEqual(state.reason, "interrupted", state.error?.message);
    assert(state.status !== "errored" || round.throwAt !== undefined, state.error?.message);
    oracle.judge(state, await stage.eventsOf(state.runId), {
      plan,
      choices: amends ? choices : { all: "run" },
      instructions: filesIn(root, ["AGENTS.md"])["AGENTS.md"],
    });
    look();
    return state;
  }

  try {
    writeFiles(root, { ...committed, out: "none", "AGENTS.md": "" });
    const versions = [steps];
    const first = launchOf(steps);
    stage.commit();
    writeFiles(root, { "a.txt": "red mine" });
    let { runId } = (await run(first))!;
    for (const round of rounds) {
      if (round.edit) writeFiles(root, { [round.edit[0]]: round.edit[1] });
      if (round.install) writeFiles(root, { installed: "" });
      if (round.instructions) writeFiles(root, { "AGENTS.md": round.instructions });
      if (round.commit) {
        stage.commit();
        committed = filesIn(root, FILES);
      }
      model = round.model ?? model;
      versions.push(changed(versions, round.changes));
      const { throwAt } = round;
      const next =
        throwAt === undefined ? versions.at(-1)! : versions.at(-1)!.toSpliced(throwAt, 0, { do: "throw" });
      const state = await run(launchOf(next), runId, round);
      if (state && round.deletesOlder) await runs.delete(runId);
      runId = state?.runId ?? runId;
    }

    // With nothing side by side, a run has one right result.
    const plain = launchOf(versions.at(-1)!, true);
    if (lastEdit) writeFiles(root, { [lastEdit]: "last" });
    const before = filesIn(root);
    const cached = [(await run(plain, undefined, { isPlanned: true }))!.value, filesIn(root)];
    writeFiles(root, before);
    const fresh = (await run({ ...plain, fresh: true }))!;
    assert.deepEqual([...cached, 0], [fresh.value, filesIn(root), fresh.reused.asks]);
    return oracle.seen;
  } finally {
    await stage.close();
  }
}

/** `path`, from a failure's report, starts at that chain. */
export async function playChains(
  openStage: OpenStage,
  numRuns: number,
  seed: number,
  { shrink = false, path = "", chains = chain as fc.Arbitrary<Chain> } = {},
) {
  const seen: Record<string, number> = {};
  const property = fc.asyncProperty(chains, async (generated) => {
    for (const [what, count] of Object.entries(await play(openStage, generated)))
      seen[what] = (seen[what] ?? 0) + count;
  });
  await fc.assert(property, {
    numRuns,
    seed,
    path,
    endOnFailure: !shrink,
    unbiased: true,
    includeErrorInReport: true,
  });
  return seen;
}
