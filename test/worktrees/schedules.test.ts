// A slice of the proof. docs/worktrees.md gives the commands for all of it.
import fs from "node:fs";
import { expect, test } from "vitest";
import { prove } from "../support/proving.mjs";
import { RULES } from "./schedules/rules.mjs";

test("the workspace ends as the merges said, whatever is saved or killed", { timeout: 300_000 }, async () => {
  const { held, stdout } = await prove("test/worktrees/schedules/main.ts", ["25", "1"]);
  expect(held, stdout).toBe(true);
  for (const count of Object.values(JSON.parse(stdout))) expect(count).toBeGreaterThan(0);
});

test("the proof can still remove each rule", () => {
  for (const [file, text] of Object.values(RULES))
    expect(fs.readFileSync(`extension/${file}`, "utf8")).toContain(text);
});
