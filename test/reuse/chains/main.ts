// The entry that prove.mjs bundles. Arguments: the number of chains, a seed, and `real`, `shrink` or a failure's path.
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { inProcessScript } from "./inProcessScript";
import { playChains } from "./play";
import { scriptOf } from "./programs";
import { quickStage } from "./quickStage";
import { realStage } from "./realStage";

const [chains, seed, ...flags] = process.argv.slice(2);
const dist = resolve("dist");
const { compile } = createRequire(dist)(join(dist, "compiler.js"));
function compiled(source: string) {
  const { runnable, check } = compile({ source, lower: true });
  if (!runnable) throw new Error(JSON.stringify(check.diagnostics));
  return { ...runnable, graphs: undefined };
}

const script = compiled(scriptOf([]));
const path = flags.find((flag) => /^\d/.test(flag));
const stage = flags.includes("real")
  ? realStage(dist, compiled)
  : quickStage(script, inProcessScript(dist, script.code));
playChains(stage, Number(chains), Number(seed), { shrink: flags.includes("shrink"), path }).then(
  (seen) => console.log(JSON.stringify(seen)),
  (error: Error) => {
    console.log(error.message);
    process.exit(1);
  },
);
