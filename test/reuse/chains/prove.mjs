// Plays generated chains of amends, after `npm run build`:
//   node test/reuse/chains/prove.mjs 10000 [SEED] [real|worktrees] [shrink] [PATH]
//   node test/reuse/chains/prove.mjs rules [MOST_CHAINS] [WORDS]     fails unless each rule's removal is noticed
import path from "node:path";
import { prove } from "../../support/proving.mjs";
import { RULES, WORKTREE_RULES } from "./rules.mjs";

const main = path.join(import.meta.dirname, "main.ts");
const [chains = "100", ...rest] = process.argv.slice(2);
if (chains === "rules") {
  const [most = "3000", words = ""] = rest;
  for (const [rule, removal] of Object.entries({ ...RULES, ...WORKTREE_RULES }).filter(([rule]) =>
    new RegExp(words).test(rule),
  )) {
    const { stdout } = await prove(
      main,
      [most, "1", ...(rule in WORKTREE_RULES ? ["worktrees"] : [])],
      removal,
    );
    const [, after, cause] =
      /failed after (\d+) tests[^]*?Got AssertionError[^:]*: (.{0,70})/.exec(stdout) ?? [];
    console.log(after ? `noticed in chain ${after}: ${rule} (${cause})` : `NOT NOTICED: ${rule}`);
    if (!after) process.exitCode = 1;
  }
} else {
  const { held, stdout } = await prove(main, [chains, rest[0] ?? "1", ...rest.slice(1)]);
  process.stdout.write(stdout);
  process.exitCode = held ? 0 : 1;
}
