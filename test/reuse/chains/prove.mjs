// Plays generated chains of amends, after `npm run build`:
//   node test/reuse/chains/prove.mjs 10000 [SEED] [real] [shrink] [PATH]
//   node test/reuse/chains/prove.mjs rules [MOST_CHAINS] [WORDS]     fails unless each rule's removal is noticed
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { RULES } from "./rules.mjs";

const outfile = path.resolve(`node_modules/.cache/dwf-chains/${process.pid}.cjs`);

function without([file, from, to]) {
  const target = path.resolve("extension", file);
  const source = fs.readFileSync(target, "utf8");
  if (!source.includes(from)) throw new Error(`${file} no longer has: ${from}`);
  const contents = source.replace(from, () => to);
  const load = ({ path }) => (path === target ? { contents, loader: "ts" } : undefined);
  return { name: "without", setup: (bundle) => bundle.onLoad({ filter: /\.ts$/ }, load) };
}

async function play(args, plugins = []) {
  const entryPoints = [path.join(import.meta.dirname, "main.ts")];
  await build({
    entryPoints,
    outfile,
    plugins,
    bundle: true,
    platform: "node",
    packages: "external",
    logLevel: "error",
  });
  // Most of a quick chain's time would go to syncing files.
  const env = { ...process.env, DWF_CACHE: "", ...(fs.existsSync("/dev/shm") && { TMPDIR: "/dev/shm" }) };
  const { status, stdout } = spawnSync(process.execPath, [outfile, ...args], {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  fs.rmSync(outfile);
  return { held: status === 0, stdout };
}

const [chains = "100", ...rest] = process.argv.slice(2);
if (chains === "rules") {
  const [most = "3000", words = ""] = rest;
  const removals = Object.entries(RULES).map(([rule, change]) => [rule, without(change)]);
  for (const [rule, removal] of removals.filter(([rule]) => new RegExp(words).test(rule))) {
    const { stdout } = await play([most, "1"], [removal]);
    const [, after, cause] =
      /failed after (\d+) tests[^]*?Got AssertionError[^:]*: (.{0,70})/.exec(stdout) ?? [];
    console.log(after ? `noticed in chain ${after}: ${rule} (${cause})` : `NOT NOTICED: ${rule}`);
    if (!after) process.exitCode = 1;
  }
} else {
  const { held, stdout } = await play([chains, rest[0] ?? "1", ...rest.slice(1)]);
  process.stdout.write(stdout);
  process.exitCode = held ? 0 : 1;
}
