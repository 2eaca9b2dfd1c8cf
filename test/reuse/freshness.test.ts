// REUSE_CASES=2000 runs the full proof.
import { createHash } from "node:crypto";
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { finish, launchOf } from "../support/launch";
import { call, say, type ScriptedModel } from "../support/modelServer";
import { project } from "../support/project";

const CASES = Number(process.env.REUSE_CASES ?? 8);
const CHAIN = 4;
const PATHS = ["a.txt", "b.txt", "docs/c.txt", "docs/d.txt"];

/** Its answer is a digest of its whole conversation, so any stale input shows. */
const digestModel: ScriptedModel = ({ tag = "", results, text }) => {
  const [tool, subject] = tag.split(" ");
  const input = tool === "read_file" ? { path: subject } : { pattern: subject };
  if (tool !== "think" && results.length === 0) return call(tool, input);
  return say(createHash("sha256").update(text).digest("hex").slice(0, 8));
};

const path = fc.constantFrom(...PATHS);
const task = fc.oneof(
  path.map((file) => `read_file ${file}`),
  fc.constantFrom(
    "list_files **/*.txt",
    "list_files docs/*",
    "search red",
    "search blue",
    "search ^[r].*d$",
    "search (?i)E",
    "think a",
    "think b",
  ),
);
const input = fc.constantFrom('""', '""', "out.at(-1)", "out[0]");
const statement = fc.oneof(
  fc
    .tuple(fc.nat(2), task, input)
    .map(([who, what, more]) => `out.push(await team[${who}].ask("<<${what}>>" + ${more}));`),
  fc
    .tuple(task, task)
    .map(
      ([a, b]) =>
        `out.push(...(await Promise.all([team[0].ask("<<${a}>>"), team[1].ask("<<${b}>>"), team[0].ask("<<${b}>>")])));`,
    ),
  path.map((file) => `out.push(await files.read("${file}").catch(() => "missing"));`),
  fc.constantFrom(
    `out.push(JSON.stringify(await files.grep("red", "*.txt")));`,
    `out.push((await git.changedFiles()).join());`,
    `out.push(...(await Promise.all((await files.glob("docs/*")).map((p) => agent(p + out.length).ask("<<read_file " + p + ">>")))));`,
    `if (out.join().length % 2) out.push(await team[2].ask("<<think odd>>"));`,
  ),
);
const contents = fc.constantFrom("red", "blue", "red\nblue", "", null);
const edits = fc.record({
  files: fc.array(fc.tuple(path, contents), { maxLength: 2 }),
  splices: fc.array(fc.tuple(fc.nat(5), fc.nat(1), fc.array(statement, { maxLength: 1 })), { maxLength: 2 }),
});

const scriptOf = (statements: string[], round: number) => `// round ${round}
  const out: string[] = [];
  const team = ["x", "y", "z"].map((name) => agent(name));
  ${statements.join("\n")}
  return out;`;

test("an amended run gives what a fresh one would", { timeout: 60_000 + CASES * 10_000 }, async () => {
  const p = await project(Object.fromEntries(PATHS.map((file) => [file, "red"])), digestModel);
  const runs = p.openRuns();
  let reused = 0;

  const property = fc.asyncProperty(
    fc.array(statement, { minLength: 2, maxLength: 6 }),
    fc.array(edits, { minLength: CHAIN, maxLength: CHAIN }),
    async (initial, rounds) => {
      const statements = [...initial];
      for (const file of PATHS) p.write(file, "red");
      let { runId } = await finish(runs, scriptOf(statements, 0));
      for (const [round, { files, splices }] of rounds.entries()) {
        for (const [file, text] of files) {
          if (text === null) fs.rmSync(p.at(file), { force: true });
          else p.write(file, text);
        }
        for (const [at, count, added] of splices) statements.splice(at, count, ...added);
        const launch = launchOf(scriptOf(statements, round + 1));
        const amending = runs.amend(runId, launch).then((run) => run.settled);
        const [amended, fresh] = await Promise.all([amending, finish(runs, launch.script)]);
        expect([amended.status, amended.value]).toEqual(["completed", fresh.value]);
        expect(amended.usage.requests + amended.inherited!.saved.requests).toBe(fresh.usage.requests);
        reused += amended.inherited!.reusedAsks;
        await Promise.all([runs.delete(runId), runs.delete(fresh.runId)]);
        runId = amended.runId;
        p.server.requests.length = 0;
      }
      await runs.delete(runId);
    },
  );
  await fc.assert(property, {
    numRuns: Math.ceil(CASES / CHAIN),
    seed: Number(process.env.REUSE_SEED ?? 8),
    endOnFailure: true,
  });
  expect(reused).toBeGreaterThan(0);
});
