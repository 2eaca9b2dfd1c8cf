// One `git diff` of the whole working tree, untracked files too, taken apart by file.
import fs from "node:fs/promises";
import path from "node:path";
import { formatBytes } from "../../wording/words";
import { capExceeded } from "../failures";
import { CAPS } from "../limits";
import { withTemporaryFolder } from "../worktrees/disk";
import { git, gitBytes } from "./process";

export interface Patch {
  path: string;
  oldPath?: string;
  /** Git's letter: A, D, M, R or T. */
  letter: string;
  isSubmodule: boolean;
  /** Its part of the diff, a character for each byte, since each file has its own encoding. */
  raw: string;
}

const CONTEXT_LINES = 10;
/** The user's configuration must not change the text, or two machines would not share their cached reviews. */
const FORMAT = [
  ...["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "--relative"],
  ...["--find-renames", "--diff-algorithm=histogram", "--submodule=short", "--ignore-submodules=dirty"],
  ...[`--unified=${CONTEXT_LINES}`, "--inter-hunk-context=0", "--indent-heuristic"],
];
const SETTINGS = [
  "diff.autoRefreshIndex=true",
  "diff.suppressBlankEmpty=false",
  `core.bigFileThreshold=${CAPS.changes.fileBytes}`,
  // Writing the private index must leave nothing in the repository, and run none of its hooks.
  "core.splitIndex=false",
  "core.hooksPath=/dev/null",
].flatMap((setting) => ["-c", setting]);

/** `untracked` is relative to the repository's top. A copy of the index lists them, so that a plain `mv` is a rename. */
export async function patchesSince(root: string, tree: string, untracked: string[], signal: AbortSignal) {
  const index = path.resolve(root, (await git(root, ["rev-parse", "--git-path", "index"], signal)).trim());
  return withTemporaryFolder(async (folder) => {
    const request = { cwd: root, env: { GIT_INDEX_FILE: await copyOfIndex(index, folder) }, signal };
    // Any id will do: an entry with no size or time is always read from the disk.
    const input = Buffer.from(untracked.map((name) => `100644 ${tree}\t${name}\0`).join(""));
    if (input.length > 0)
      await gitBytes({ ...request, input, args: [...SETTINGS, "update-index", "-z", "--index-info"] });
    const args = [...SETTINGS, "diff", ...FORMAT, "-z", "--raw", "--patch", tree, "--"];
    const tooLarge = () =>
      capExceeded(
        `The changes are over the limit of ${formatBytes(CAPS.changes.bytes)}. Choose a nearer base.`,
      );
    const output = await gitBytes({ ...request, args }, { bytes: CAPS.changes.bytes, error: tooLarge });
    return takeApart(output.toString("latin1"));
  });
}

/** Git distrusts the entries that are as new as their index, so the copy keeps its time. */
async function copyOfIndex(index: string, folder: string): Promise<string> {
  const copy = path.join(folder, "index");
  const stats = await fs.stat(index).catch(() => undefined);
  if (stats)
    await fs.copyFile(index, copy).then(() => fs.utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000)));
  return copy;
}

const ESCAPES = new Map([...'\x07\b\t\n\v\f\r"\\'].map((character, at) => [character, 'abtnvfr"\\'[at]]));

/** As git writes a name in a patch's first line. */
function quoted(name: string): string {
  const escaped = name.replace(
    /[^ -~\x80-\xff]|["\\]/g,
    (character) => `\\${ESCAPES.get(character) ?? character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

/** The output is a list of the files, an empty record, and then their patches. */
function takeApart(output: string): Patch[] {
  const listEnd = output.indexOf("\0\0") + 1;
  const byFirstLine = new Map<string, string>();
  for (const part of output.slice(listEnd + 1).split(/(?<=\n)(?=diff --git )/)) {
    const firstLine = part.slice(0, part.indexOf("\n"));
    // A file that became a link has two parts.
    byFirstLine.set(firstLine, (byFirstLine.get(firstLine) ?? "") + part);
  }
  const text = (name: string) => Buffer.from(name, "latin1").toString();
  const records = output
    .slice(0, listEnd)
    .matchAll(/:(\d+ \d+) \w+ \w+ (?:R\d+\0([^\0]+)|(\w)\d*)\0([^\0]+)\0/g);
  return [...records].map(([, modes, from, letter = "R", to]) => ({
    path: text(to!),
    ...(from && { oldPath: text(from) }),
    letter,
    isSubmodule: modes!.includes("160000"),
    raw: byFirstLine.get(`diff --git ${quoted(`a/${from ?? to}`)} ${quoted(`b/${to}`)}`) ?? "",
  }));
}
