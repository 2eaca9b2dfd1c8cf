// Generated chains of amends over worktrees, with everything real but the model. Each job has a file of its own,
// so whatever is reused, a run has one right result, which is worked out here.
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../extension/protocol/settings";
import { leftOverPaths } from "../../extension/protocol/state/runState";
import { compile } from "../../language-server/compiler";
import { DIST } from "../support/project";
import { obedientModels } from "./chains/model";
import { realStage } from "./chains/realStage";
import { filesIn, writeFiles } from "./chains/stage";

const OWN = ["a.txt", "b.txt"];
const [COUNT, SEED] = [Number(process.env.DWF_CHAINS ?? 2), Number(process.env.DWF_SEED ?? 1)];

const SOURCE = `return await Promise.all((args.jobs as any[]).map(async ({ file, steps, ending }) => {
  const tree = worktree(file);
  const sh = async (line: string) => (await tree.run("sh", ["-c", line], { repeatable: true })).stdout;
  const results: string[] = [];
  for (const [what, colour] of steps) {
    const task = what === "write" ? "write " + file + " " + colour : "read " + (what === "readOwn" ? file : "c.txt");
    if (what === "check") results.push(await sh("cat " + file + " c.txt out"));
    else if (what === "format") await sh("printf " + colour + " > " + file);
    else if (what === "build") await sh("printf " + colour + " > out");
    else if (what === "changed") results.push((await tree.changedFiles()).join());
    else results.push(JSON.parse(await agent(undefined, { worktree: tree }).ask("<<" + task + ">>", { files: [] })).saw);
  }
  if (ending === "merge") results.push("" + (await tree.merge()).merged);
  if (ending === "discard") await tree.discard();
  return results;
}));`;

const step = fc.tuple(
  fc.constantFrom("write", "write", "read", "readOwn", "check", "check", "format", "build", "changed"),
  fc.constantFrom("red", "blue"),
);
const ending = fc.constantFrom("merge", "merge", "merge", "discard", "leave");
const job = fc.record({ steps: fc.array(step, { minLength: 1, maxLength: 3 }), ending });
const round = fc.record({
  job: fc.nat(1),
  change: fc.oneof(
    fc.record({ insert: step, at: fc.nat(3) }),
    fc.record({ remove: fc.nat(2) }),
    fc.record({ ending }),
    fc.constant({}),
  ),
  saves: fc.constantFrom(false, false, true),
  deletesOlder: fc.boolean(),
});

function expectedOf({ file, steps, ending }, shared) {
  let [own, out] = ["start", "none"];
  const results = steps.flatMap(([what, colour]) => {
    if (what === "write" || what === "format") own = colour;
    if (what === "build") out = colour;
    const changed = own === "start" ? "" : file;
    return { write: colour, read: shared, readOwn: own, check: own + shared + out, changed }[what] ?? [];
  });
  return {
    results: ending === "merge" ? [...results, "true"] : results,
    merged: ending === "merge" ? own : "start",
  };
}

function withChange({ steps, ending, file }, change) {
  if (change.insert) return { file, ending, steps: steps.toSpliced(change.at, 0, change.insert) };
  return { file, ending: change.ending ?? ending, steps: steps.filter((_, at) => at !== change.remove) };
}

test.skipIf(process.platform === "win32")(
  "amends over worktrees reuse nothing stale",
  { timeout: 60_000 * COUNT },
  async () => {
    const script = compile({ source: SOURCE, lower: true }).runnable;
    const settings = { ...DEFAULT_SETTINGS, model: "scripted" };
    let carried = 0;
    const property = fc.asyncProperty(
      job,
      job,
      fc.array(round, { minLength: 3, maxLength: 3 }),
      async (first, second, rounds) => {
        const { root, runs, commit, close } = realStage(DIST, () => script)(obedientModels(async () => {}));
        let jobs = [first, second].map((each, at) => ({ ...each, file: OWN[at] }));
        let shared = "0";
        async function run(number, amends) {
          const launch = { name: "chain", rehearsal: false, settings, script, args: { jobs, number } };
          const state = await (
            await (amends ? runs.amend(amends, launch, { leftOver: "undo" }) : runs.start(launch))
          ).settled;
          const expected = jobs.map((each) => expectedOf(each, shared));
          expect(state.error ?? state.value).toEqual(expected.map(({ results }) => results));
          for (const [at, file] of OWN.entries())
            if (expected[at].merged !== "start" || !leftOverPaths(state).includes(file))
              expect(filesIn(root, OWN)[file]).toBe(expected[at].merged);
          carried += Object.values(state.steps).filter(({ reused }) => reused).length;
          return state.runId;
        }
        try {
          writeFiles(root, { "a.txt": "start", "b.txt": "start", "c.txt": shared, out: "none" });
          commit();
          let runId = await run(0);
          for (const [at, { job, change, saves, deletesOlder }] of rounds.entries()) {
            jobs = jobs.with(job, withChange(jobs[job], change));
            if (saves) writeFiles(root, { "c.txt": (shared = `${at + 1}`) });
            const older = runId;
            runId = await run(at + 1, older);
            if (deletesOlder) await runs.delete(older);
          }
        } finally {
          await close();
        }
      },
    );
    await fc.assert(property, {
      numRuns: COUNT,
      seed: SEED,
      endOnFailure: true,
      unbiased: true,
      includeErrorInReport: true,
    });
    if (process.env.DWF_CHAINS) console.log({ carried });
    expect(carried).toBeGreaterThan(0);
  },
);
