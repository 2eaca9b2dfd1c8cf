// The entry that prove.mjs bundles. Arguments: the number of chains, a seed, and `real` or `shrink`.
import { createRequire } from "node:module";
import path from "node:path";
import { inProcessScript } from "./inProcessScript";
import { playChains } from "./play";
import { scriptOf } from "./programs";
import { quickStage } from "./quickStage";
import { realStage } from "./realStage";

const [chains, seed, ...flags] = process.argv.slice(2);
const dist = path.resolve("dist");
const { compile } = createRequire(dist)(path.join(dist, "compiler.js"));
function compiled(source: string) {
  const { runnable, check } = compile({ source, lower: true });
  if (!runnable) throw new Error(JSON.stringify(check.diagnostics));
  return { ...runnable, graphs: undefined };
}

const script = compiled(scriptOf([]));
const stage = flags.includes("real")
  ? realStage(dist, compiled)
  : quickStage(script, inProcessScript(dist, script.code));
playChains(stage, Number(chains), Number(seed), flags.includes("shrink")).then(
  (seen) => console.log(JSON.stringify(seen)),
  (error: Error) => {
    console.log(error.message);
    process.exit(1);
  },
);
