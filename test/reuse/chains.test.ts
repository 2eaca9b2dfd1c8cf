// A slice of the proof. docs/reuse.md gives the commands for all of it.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { RULES, WORKTREE_RULES } from "./chains/rules.mjs";

async function play(...args: string[]) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    "test/reuse/chains/prove.mjs",
    ...args,
  ]).catch((error) => {
    throw new Error(error.stdout + error.stderr);
  });
  return Object.keys(JSON.parse(stdout));
}

test("generated chains of amends reuse nothing stale", { timeout: 300_000 }, async () => {
  const reused = [
    "carried ask",
    "carried run",
    "carried read",
    "carried question",
    "merged grep",
    "cached ask",
  ];
  expect(await play("80", "1")).toEqual(expect.arrayContaining(reused));
});

test.skipIf(process.platform === "win32")(
  "nor with real git, commands, sandbox and journal",
  { timeout: 300_000 },
  async () => {
    expect(await play("2", "1", "real")).toContain("carried ask");
  },
);

test.skipIf(process.platform === "win32")("nor in worktrees", { timeout: 300_000 }, async () => {
  const reused = ["carried ask in a worktree", "carried merge in a worktree"];
  expect(await play("3", "1", "worktrees")).toEqual(expect.arrayContaining(reused));
});

test("the proof can still remove each rule", () => {
  for (const [file, text] of Object.values({ ...RULES, ...WORKTREE_RULES }))
    expect(fs.readFileSync(`extension/${file}`, "utf8")).toContain(text);
});
