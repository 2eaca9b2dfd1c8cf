// Builds the extension, reviews this repository's changes, and says how to install.
import { spawnSync } from "node:child_process";
import fs from "node:fs";

const node = (...args) =>
  spawnSync(process.execPath, args, { stdio: ["ignore", "inherit", "inherit"] }).status ?? 1;

if (node("scripts/package.mjs") !== 0) process.exit(1);

const flags = process.argv.slice(2);
const hasModel = Boolean(process.env.DWF_MODEL) || flags.some((flag) => /^--model(=|$)/.test(flag));
console.log(hasModel ? "" : "\nNo model is named in DWF_MODEL, so this is a rehearsal.\n");
const git = (...args) => spawnSync("git", args, { encoding: "utf8" }).stdout?.trim();
// A fresh clone has no changes, so its last commit stands in for them.
const branches = ["origin/HEAD", "origin/main", "main"];
const defaultBranch = branches.find((name) => git("rev-parse", "--verify", "--quiet", name)) ?? "HEAD";
const isUnchanged = !git("status", "--porcelain") && !git("rev-list", "-1", `${defaultBranch}..HEAD`);
const base = !isUnchanged
  ? []
  : ["--base", git("rev-parse", "--verify", "--quiet", "HEAD~") ? "HEAD~" : "HEAD"];
process.exitCode = node(
  "dist/cli.js",
  "review",
  "--yes",
  ...base,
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

Then choose "Workflows: Review My Changes".`);
