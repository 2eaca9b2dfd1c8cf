// Builds, then packs a .vsix for this platform, because dist/ holds a ripgrep binary.
// Usage: node scripts/package.mjs [--no-build] [output.vsix]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

const root = path.dirname(import.meta.dirname);
const { values, positionals } = parseArgs({
  options: { "no-build": { type: "boolean" } },
  allowPositionals: true,
});
const { name, version } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const target = `${process.platform}-${process.arch === "arm" ? "armhf" : process.arch}`;
const packagePath = path.resolve(positionals[0] ?? path.join(root, `${name}-${target}-${version}.vsix`));

if (!values["no-build"])
  execFileSync(process.execPath, ["esbuild.config.mjs"], { cwd: root, stdio: "inherit" });
fs.mkdirSync(path.dirname(packagePath), { recursive: true });
await createVSIX({
  cwd: root,
  packagePath,
  target,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
