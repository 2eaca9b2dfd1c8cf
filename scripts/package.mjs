// Builds, then packs a .vsix for each platform asked for, because each holds its own ripgrep.
// Usage: node scripts/package.mjs [--no-build] [--target PLATFORM|all]... [output.vsix]
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX, listFiles, PackageManager } from "@vscode/vsce";

const TARGETS = ["win32", "darwin", "linux", "alpine"].flatMap((system) => [
  `${system}-x64`,
  `${system}-arm64`,
]);
const HERE = `${process.platform}-${process.arch === "arm" ? "armhf" : process.arch}`;

// The Marketplace resolves relative links against a repository, and the manifest names none. So its pages have
// no such links, and packing fails if one appears.
const PAGES = { readmePath: "media/listing.md", changelogPath: "dist/changelog.md" };

const root = path.dirname(import.meta.dirname);
const manifestOf = (folder) => JSON.parse(fs.readFileSync(path.join(root, folder, "package.json"), "utf8"));
const { values, positionals } = parseArgs({
  options: { "no-build": { type: "boolean" }, target: { type: "string", multiple: true, default: [HERE] } },
  allowPositionals: true,
});
const targets = values.target.includes("all") ? TARGETS : values.target;
const unknown = targets.find((target) => target !== HERE && !TARGETS.includes(target));
if (unknown) throw new Error(`There is no target ${unknown}. There are: ${TARGETS.join(", ")}.`);
if (positionals.length > 0 && targets.length > 1)
  throw new Error("One output file can hold only one target.");

/** A copy of what the package holds, with another platform's ripgrep in place of this one's. */
async function stageFor(target, stage) {
  const files = await listFiles({ cwd: root, packageManager: PackageManager.None });
  for (const file of [...files, ".vscodeignore"].filter((name) => !/^dist\/rg(\.exe)?$/.test(name))) {
    fs.cpSync(path.join(root, file), path.join(stage, file));
  }
  // The Linux build is static, so Alpine takes it too.
  const ripgrep = `@vscode/ripgrep-${target.replace("alpine", "linux")}@${manifestOf("node_modules/@vscode/ripgrep").version}`;
  const tarball = execSync(`npm pack --silent ${ripgrep}`, { cwd: stage, encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", tarball, "package/bin"], { cwd: stage });
  fs.cpSync(path.join(stage, "package/bin"), path.join(stage, "dist"), { recursive: true });
  if (!target.startsWith("win32")) fs.chmodSync(path.join(stage, "dist/rg"), 0o755);
}

async function pack(target) {
  const { name, version } = manifestOf(".");
  const packagePath = path.resolve(positionals[0] ?? path.join(root, `${name}-${target}-${version}.vsix`));
  const stage = target === HERE ? undefined : fs.mkdtempSync(path.join(os.tmpdir(), "dwf-stage-"));
  fs.mkdirSync(path.dirname(packagePath), { recursive: true });
  try {
    if (stage) await stageFor(target, stage);
    const options = { dependencies: false, allowMissingRepository: true, ...PAGES };
    await createVSIX({ cwd: stage ?? root, packagePath, target, ...options });
  } finally {
    if (stage) fs.rmSync(stage, { recursive: true, force: true });
  }
}

if (!values["no-build"])
  execFileSync(process.execPath, ["esbuild.config.mjs"], { cwd: root, stdio: "inherit" });
const changelog = fs.readFileSync(path.join(root, "CHANGELOG.md"), "utf8");
fs.writeFileSync(
  path.join(root, PAGES.changelogPath),
  changelog.replace(/\[([^[\]]+)\]\((?!https:)[^)]+\)/g, "$1"),
);
for (const target of targets) await pack(target);
