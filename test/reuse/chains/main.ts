// The entry that prove.mjs bundles. Arguments: the number of chains, a seed, and `real`, `worktrees`, `shrink` or a failure's path.
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { inProcessScript } from "./inProcessScript";
import { playChains } from "./play";
import { scriptOf } from "./programs";
import { quickStage } from "./quickStage";
import { realStage } from "./realStage";
import { worktreeChain } from "./worktreePrograms";

const [count, seed, ...flags] = process.argv.slice(2);
const dist = resolve("dist");
const { compile } = createRequire(dist)(join(dist, "compiler.js"));
function compiled(source: string) {
  const { runnable, check } = compile({ source, lower: true });
  if (!runnable) throw new Error(JSON.stringify(check.diagnostics));
  return { ...runnable, graphs: undefined };
}

const script = compiled(scriptOf([]));
const path = flags.find((flag) => /^\d/.test(flag));
const chains = flags.includes("worktrees") ? worktreeChain : undefined;
const stage =
  flags.includes("real") || chains
    ? realStage(dist, compiled, chains && script)
    : quickStage(script, inProcessScript(dist, script.code));
playChains(stage, Number(count), Number(seed), { shrink: flags.includes("shrink"), path, chains }).then(
  (seen) => console.log(JSON.stringify(seen)),
  (error: Error) => {
    console.log(error.message);
    process.exit(1);
  },
);
