// Builds the extension, runs the example review on this repository, and says how to install.
import { spawnSync } from "node:child_process";
import fs from "node:fs";

const node = (...args) =>
  spawnSync(process.execPath, args, { stdio: ["ignore", "inherit", "inherit"] }).status ?? 1;

if (node("scripts/package.mjs") !== 0) process.exit(1);

const flags = process.argv.slice(2);
const hasModel = Boolean(process.env.DWF_MODEL) || flags.some((flag) => /^--model(=|$)/.test(flag));
console.log(hasModel ? "" : "\nNo model is named in DWF_MODEL, so this is a rehearsal.\n");
process.exitCode = node(
  "dist/cli.js",
  "run",
  "examples/review.dwf.ts",
  "--yes",
  "--read-only",
  ...(hasModel ? [] : ["--rehearse"]),
  ...flags,
);

const [newest] = fs
  .readdirSync(".")
  .filter((name) => name.endsWith(".vsix"))
  .sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
console.log(`
To install the extension:

  code --install-extension ${newest}

Then open examples/review.dwf.ts and choose "Workflows: Run Workflow".`);
