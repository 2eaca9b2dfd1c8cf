// Installs the dependencies unless they already match the lockfile.
import { execSync } from "node:child_process";
import fs from "node:fs";

const modified = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // `prepare` calls this too, so it must not run scripts, nor inherit the --global of an install from git.
  execSync("npm ci --include=dev --ignore-scripts --global=false --no-audit --no-fund", { stdio: "inherit" });
}
