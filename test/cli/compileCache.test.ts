import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project";

test("old results are pruned by any compile, though V8's code is cached", async () => {
  const p = await project({ "a.dwf.ts": "return 1;", "b.dwf.ts": "return 2;" });
  const cache = path.join(p.home, "cache");
  fs.mkdirSync(cache, { recursive: true });
  await p.dwf("check", "a.dwf.ts");

  const [old, recent] = ["a", "b"].map((digit) => path.join(cache, digit.repeat(64)));
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
  for (const [file, days] of [
    [old, 15],
    [recent, 13],
    [path.join(cache, "pruned"), 2],
  ] as const) {
    fs.writeFileSync(file, "");
    fs.utimesSync(file, daysAgo(days), daysAgo(days));
  }
  expect((await p.dwf("check", "b.dwf.ts")).code).toBe(0);
  expect([old, recent].map((file) => fs.existsSync(file))).toEqual([false, true]);
});
