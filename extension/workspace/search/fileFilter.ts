import fs from "node:fs";
import path from "node:path";
import { cannot, driverError } from "../failures";
import type { Workspace } from "../workspace";

/**
 * Ripgrep's own `--glob` would bring back ignored files. So `matches` decides, and `flags` only spare
 * ripgrep the files that cannot match.
 */
export interface FileFilter {
  matches(path: string): boolean;
  flags: string[];
}

export const EVERY_FILE: FileFilter = { matches: () => true, flags: [] };
const PLAIN_NAME = /^[\p{L}\p{N}_.@ -]+$/u;
/** A file name that means the same to ripgrep as to picomatch: plain text, `*`, and lists in braces. */
const SIMPLE_NAME_GLOB = /^(?:[\w.*-]|\{[\w-]+(?:,[\w-]+)+\})+$/;
/** Keeps the command line within Windows' limit. */
const MAX_SKIPPED_FOLDERS = 100;

interface Leniency {
  /** A folder stands for its files. */
  folders?: boolean;
  /** Any other glob with no slash is tried at every depth. */
  anyDepth?: boolean;
}

export async function fileFilter(
  workspace: Workspace,
  given: string,
  { folders, anyDepth }: Leniency,
): Promise<FileFilter> {
  const negated = given.startsWith("!") && !given.startsWith("!(");
  const positive = negated ? given.slice(1) : given;
  let glob = relativeGlob(workspace, positive);
  const literal = literalFolders(workspace.root, glob);
  if (folders && literal === glob) glob += "/**";
  else if (anyDepth && !positive.includes("/")) glob = `**/${glob}`;
  const escaped = literal.replace(/[^\p{L}\p{N}/]/gu, "\\$&") + glob.slice(literal.length);

  const { default: picomatch } = await import("picomatch/posix.js");
  let expression: RegExp;
  try {
    expression = picomatch.makeRe(escaped, { dot: true, posix: true });
  } catch (error) {
    throw cannot(`read the glob ${JSON.stringify(given)}`, error);
  }
  const matches = (file: string) => (file === glob || expression.test(file)) !== negated;
  return { matches, flags: negated ? [] : narrowingFlags(workspace.root, glob) };
}

function relativeGlob({ root, openedRoot }: Workspace, given: string): string {
  const ownRoot = [root, openedRoot]
    .map((folder) => `${folder.replaceAll(path.sep, "/")}/`)
    .find((folder) => `${given}/`.startsWith(folder));
  const glob = given.slice(ownRoot?.length).replace(/(?<=^|\/)\.(\/+|$)|(?<=\/)\/+/g, "");
  if (path.isAbsolute(glob) || glob.split("/").includes("..")) {
    throw driverError(
      `The glob ${JSON.stringify(given)} reaches outside the workspace. ` +
        `Write it relative to the workspace's root, without "..".`,
    );
  }
  return glob === "" || glob.endsWith("/") ? `${glob}**` : glob;
}

/** The start of a glob that names real folders: in `app/(shop)/[id]/*`, the brackets are only text. */
function literalFolders(root: string, glob: string): string {
  const parts = glob.split("/");
  const firstOther = parts.findIndex(
    (part, index) => part.includes("*") || !fs.existsSync(path.join(root, ...parts.slice(0, index + 1), "/")),
  );
  return firstOther === -1 ? glob : parts.slice(0, firstOther).join("/");
}

function narrowingFlags(root: string, glob: string): string[] {
  const folders = glob.split("/");
  const name = folders.pop() ?? "";
  const flags = [];
  if (!/\*\*|[()]/.test(glob)) flags.push(`--max-depth=${folders.length + 1}`);
  if (SIMPLE_NAME_GLOB.test(name) && !name.includes("**") && name !== "*") {
    flags.push(`--type-add=wanted:${name}`, "--type=wanted");
  }
  return glob.includes("|") ? [] : [...flags, ...foldersOffThePath(root, folders)];
}

function foldersOffThePath(root: string, folders: string[]): string[] {
  const flags = [];
  let parent = "/";
  for (const folder of folders) {
    if (!PLAIN_NAME.test(folder) || folder === ".") break;
    for (const sibling of subfolders(path.join(root, parent))) {
      if (sibling !== folder && PLAIN_NAME.test(sibling)) flags.push(`--glob=!${parent}${sibling}/`);
    }
    parent += `${folder}/`;
  }
  return flags.slice(0, MAX_SKIPPED_FOLDERS);
}

function subfolders(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  } catch {
    return [];
  }
}
