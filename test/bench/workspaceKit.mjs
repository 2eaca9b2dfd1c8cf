import { execFile } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";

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
