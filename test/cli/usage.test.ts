import { expect, test } from "vitest";
import { project } from "../support/project";

const HEADER = `/* zcode-workflow
description: Counts
args:
  n: { type: number, required: true }
  word: { type: string, default: a=b }
*/
`;
const FILES = {
  "ok.dwf.ts": "return 1;",
  "ask.dwf.ts": `return await agent("a").ask("x");`,
  "args.dwf.ts": `${HEADER}return args;`,
  "bad.dwf.ts": `await world.run("git", ["init", "made"]);\nconst n: number = "one";\nreturn n;`,
};

test("bad usage exits 2, names the cause and starts nothing", async () => {
  const { dwf, env, write, openRuns, server } = await project(FILES);
  delete env.DWF_MODEL;
  write("wide.dwf.ts", Buffer.from("\ufeffreturn 1;", "utf16le"));
  const cases = {
    frobnicate: "unknown command",
    run: "missing required argument",
    "run ok.dwf.ts --nope": "unknown option",
    "run absent.dwf.ts --yes": "absent",
    "check wide.dwf.ts": "UTF-8",
    "check .": "folder",
    "run ok.dwf.ts": "--yes",
    "run ok.dwf.ts --yes --concurrency 0": "1 or more",
    "run ok.dwf.ts --yes --max-tokens lots": "whole number",
    "run ask.dwf.ts --yes": "--rehearse",
    "run args.dwf.ts --yes --arg n=one": "number",
    "run args.dwf.ts --yes --arg n=1 --arg extra=2": "extra",
    "graph ok.dwf.ts --view pie": "causal",
    "show nothing": "no run",
    "stop nothing": "no run",
    "delete dwfrun-00000000-0000-0000-0000-000000000000 --yes": "no run",
    "resume ../.. --yes": "no run",
    "answer nothing yes": "nothing",
  };
  for (const [line, cause] of Object.entries(cases)) {
    const { code, stderr } = await dwf(...line.split(" "));
    expect({ line, code, stderr }).toEqual({ line, code: 2, stderr: expect.stringContaining(cause) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect([await openRuns().list(), server.requests]).toEqual([[], []]);
});

test("a script with errors exits 1, names file, line and column, and starts nothing", async () => {
  const { dwf, exists, openRuns } = await project(FILES);
  const located = expect.stringContaining("bad.dwf.ts:2:7");
  expect(await dwf("run", "bad.dwf.ts", "--yes")).toMatchObject({ code: 1, stderr: located });
  expect(await dwf("check", "ok.dwf.ts", "bad.dwf.ts")).toMatchObject({ code: 1, stdout: located });
  expect([exists("made"), await openRuns().list()]).toEqual([false, []]);
});

test("args are parsed by their declared type, in a script saved with a BOM and CRLF", async () => {
  const { run } = await project();
  const { settlement } = await run(
    `\ufeff\n${HEADER}return args;`.replaceAll("\n", "\r\n"),
    "--arg",
    "n=2.5",
  );
  expect(settlement).toMatchObject({ value: { n: 2.5, word: "a=b" } });
});

test("check follows an edit, though it caches", async () => {
  const { dwf, write } = await project(FILES);
  const codes = [];
  for (const source of ["return 1;", "return x;", "return 1;"])
    codes.push((await dwf("check", write("f.dwf.ts", source))).code);
  expect(codes).toEqual([0, 1, 0]);
});

test("a store that cannot be made is a refusal that names it", async () => {
  const { run, env, at } = await project(FILES);
  env.DWF_HOME = at("ok.dwf.ts");
  const refusal = { code: 2, stderr: expect.stringContaining(env.DWF_HOME) };
  expect(await run("return 1;")).toMatchObject(refusal);
  expect(await run("return 1;", "--map-model", "a=b")).toMatchObject(refusal);
});
