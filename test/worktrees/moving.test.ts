// A folder of the pool moves from one state to the next by touching only what differs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { setUp } from "./setUp";

const LIST =
  "find . -name .git -prune -o -print | sort | xargs ls -dF; cat $(find . -name .git -prune -o -type f -print | sort)";
const START = { a: "a", "d/b": "b", "d/e/c": "c", ".gitignore": "*.out\n", "x.out": "x" };
const CHANGES = [
  "echo edited >> a",
  "mkdir -p n/m; echo new > n/m/new",
  "rm -r d/e",
  "chmod +x d/b",
  "rm a; mkdir a; echo in > a/in",
  "rm -r d; ln -s a d",
  "echo new > d/y.out",
  "echo a > .gitignore; rm x.out",
  "mkdir many; for n in $(seq 120); do echo $n > many/$n; done",
];

test.each(CHANGES)(
  "it follows the workspace there and back, whatever its last user did: %s",
  async (change) => {
    const w = await setUp(START);
    const sh = (line) => execFileSync("sh", ["-c", line], { cwd: w.at("."), encoding: "utf8" });
    const other = CHANGES[(CHANGES.indexOf(change) + 3) % CHANGES.length];
    await w.tree("first").sh(`mkdir empty; ${other}`);
    await w.tree("first").call("discard");
    sh(change);
    expect(await w.tree("there").sh(LIST)).toBe(sh(LIST));
    sh("git clean -fdq; git checkout -q .; git clean -fdq");
    expect([await w.tree("back").sh(LIST), await w.folders()]).toEqual([sh(LIST), 1]);
  },
);

test("what is written into an idle folder does not reach its next user, and nothing else is touched", async () => {
  const w = await setUp({ a: "a", b: "b", c: "c" });
  const folder = (await w.tree("first").sh("pwd")).trim();
  const stamp = () => fs.statSync(`${folder}/c`).ctimeMs;
  const before = stamp();
  for (const name of ["a", "stray"]) fs.writeFileSync(`${folder}/${name}`, "x");
  w.write({ b: "B" });
  expect([await w.tree("next").sh("cat *"), stamp()]).toEqual(["aBc", before]);
});

test("many packages are copied with their modes and times", async () => {
  const names = Array.from({ length: 2100 }, (_, at) => `node_modules/p${at % 3}/${at}`);
  const w = await setUp(
    { ".gitignore": "node_modules\n" },
    Object.fromEntries(names.map((name) => [name, name])),
  );
  fs.chmodSync(w.at(names[0]), 0o755);
  fs.utimesSync(w.at(names[1]), 1000, 1000);
  const folder = (await w.tree("w").sh("pwd")).trim();
  expect(names.map((name) => fs.readFileSync(`${folder}/${name}`, "utf8"))).toEqual(names);
  const [first, second] = names.map((name) => fs.statSync(`${folder}/${name}`));
  expect([first.mode & 0o777, second.mtimeMs]).toEqual([0o755, 1_000_000]);
});
