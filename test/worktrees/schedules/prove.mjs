// Plays random schedules of editors in worktrees, saves and kills:
//   node test/worktrees/schedules/prove.mjs 2000 [FIRST_SEED]
//   node test/worktrees/schedules/prove.mjs rules [MOST_SCHEDULES] [WORDS]     fails unless each rule's removal is noticed
import path from "node:path";
import { prove } from "../../support/proving.mjs";
import { RULES } from "./rules.mjs";

const main = path.join(import.meta.dirname, "main.ts");
const [count = "100", ...rest] = process.argv.slice(2);
if (count === "rules") {
  const [most = "500", words = ""] = rest;
  for (const [rule, removal] of Object.entries(RULES).filter(([rule]) => new RegExp(words).test(rule))) {
    const { stdout } = await prove(main, [most, "1"], removal);
    const [, seed, cause] = /^Seed (\d+): AssertionError[^:]*: (.{0,70})/.exec(stdout) ?? [];
    console.log(seed ? `noticed in schedule ${seed}: ${rule} (${cause})` : `NOT NOTICED: ${rule}\n${stdout}`);
    if (!seed) process.exitCode = 1;
  }
} else {
  const { held, stdout } = await prove(main, [count, rest[0] ?? "1"]);
  process.stdout.write(stdout);
  process.exitCode = held ? 0 : 1;
}
