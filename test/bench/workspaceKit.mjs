import { execFile } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";

const FILES_PER_FOLDER = 50;
const ROUNDS = 11;

export async function loadWorld(folder) {
  const outfile = path.join(folder, "world.cjs");
  const entry = path.join(import.meta.dirname, "../../extension/workspace/world.ts");
  await esbuild.build({ entryPoints: [entry], bundle: true, platform: "node", outfile });
  return createRequire(import.meta.url)(outfile);
}

/** The space that a folder takes, in whole blocks of the disk. */
export async function kilobytesIn(folder) {
  return parseInt((await promisify(execFile)("du", ["-sk", folder])).stdout);
}

export function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

/** One file in each folder is Markdown and holds a TODO. Forty of those are edited after the commit. */
export async function makeRepository(root, fileCount, run) {
  const notes = [];
  for (let index = 0; index < fileCount / FILES_PER_FOLDER; index++) {
    const folder = path.join(root, `package${index % 40}`, `module${index}`);
    fs.mkdirSync(folder, { recursive: true });
    notes.push(path.join(folder, "notes.md"));
    fs.writeFileSync(notes.at(-1), "TODO: describe\n");
    for (let file = 1; file < FILES_PER_FOLDER; file++) {
      fs.writeFileSync(path.join(folder, `file${file}.ts`), `export const value = ${file};\n`.padEnd(200));
    }
  }
  // Git rereads any file that is as new as its index.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  const settings = ["user.name=Bench", "user.email=bench@example.com", "commit.gpgsign=false", "gc.auto=0"];
  await run("git", "init", "-q");
  await run("git", "add", ".");
  await run("git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Files");
  for (const note of notes.slice(0, 40)) fs.appendFileSync(note, "edited\n");
}

/** Median milliseconds of each, taken in turn so that both meet the same load. */
export async function sideBySide(...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      const start = performance.now();
      await contender();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
}
