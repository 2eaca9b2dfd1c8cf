// Merges and diffs of single files. Git does the work, on copies in a temporary folder.
import fs from "node:fs";
import path from "node:path";
import type { BlobStore } from "../../protocol/world";
import type { WorktreeChange } from "../../protocol/worktrees";
import { formatBytes } from "../../wording/words";
import { collect } from "../commands/output";
import { capExceeded } from "../failures";
import { runGit } from "../git/process";
import { CAPS } from "../limits";
import { place, withTemporaryFolder } from "./disk";

const MARKERS = /^(<{7} |>{7} )/gm;
/** These two also occur in ordinary text, so they count only in a file that was given markers. */
const ALL_MARKERS = /^(<{7} |>{7} |\|{7} |={7}\r?$)/gm;
const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined };

/** Undefined if one of them is binary. If it is not clean, the bytes hold markers. With `oursWins`, it always is. */
export async function mergeTexts(ours: Uint8Array, base: Uint8Array, theirs: Uint8Array, oursWins = false) {
  if ([ours, base, theirs].some((bytes) => bytes.includes(0))) return undefined;
  return withTemporaryFolder(async (cwd) => {
    const sides = Object.entries({ workspace: ours, base, worktree: theirs });
    for (const [name, bytes] of sides) fs.writeFileSync(path.join(cwd, name), bytes);
    const stderr = collect(4096);
    const args = [
      "-c",
      "merge.conflictStyle=diff3",
      "merge-file",
      oursWins ? "--ours" : "--diff3",
      ...sides.map(([name]) => name),
    ];
    const { exitCode } = await runGit({ args, cwd, env: NO_REPOSITORY, stderr: stderr.sink });
    // Up to 127, it is the number of conflicts.
    if (exitCode > 127) throw new Error(stderr.text().trim() || `git exited with code ${exitCode}.`);
    return { isClean: exitCode === 0, bytes: fs.readFileSync(path.join(cwd, "workspace")) };
  });
}

export function addsMarkers(before: Uint8Array, after: Uint8Array, wasGivenMarkers: boolean): boolean {
  const countIn = (bytes: Uint8Array) =>
    Buffer.from(bytes)
      .toString("latin1")
      .replace(/^\xEF\xBB\xBF/, "")
      .match(wasGivenMarkers ? ALL_MARKERS : MARKERS)?.length ?? 0;
  return countIn(after) > countIn(before);
}

/** As `git diff` would show them. */
export function diffOf(
  changes: WorktreeChange[],
  blobs: BlobStore,
  maxBytes = CAPS.diffBytes,
): Promise<string> {
  return withTemporaryFolder(async (cwd) => {
    for (const side of ["a", "b"]) fs.mkdirSync(path.join(cwd, side));
    for (const change of changes) {
      // A file above a workspace that is a subfolder must stay inside the temporary one.
      const name = change.path.replace(/(?<=^|\/)\.\.(?=\/)/g, "__up__");
      for (const [side, state] of [
        ["a", change.before],
        ["b", change.after],
      ] as const)
        if (state) place(path.join(cwd, side, name), state.kind, await blobs.get(state.hash));
    }
    const output = collect(maxBytes, () =>
      capExceeded(
        `The diff is over the limit of ${formatBytes(maxBytes)}. List changedFiles() and take diff(path) for one file at a time.`,
      ),
    );
    const format = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix"];
    const args = ["-c", "core.autocrlf=false", "diff", "--no-index", ...format, "--", "a", "b"];
    const { exitCode } = await runGit({ args, cwd, env: NO_REPOSITORY, stdout: output.sink });
    if (exitCode > 1) throw new Error(`git diff exited with code ${exitCode}.`);
    // For a file on one side only, git names that side twice.
    return output
      .text()
      .replace(/^diff --git ("?)[ab]\/(.*) \1[ab]\/\2$/gm, "diff --git $1a/$2 $1b/$2")
      .replace(/^(diff --git |--- |\+\+\+ ).*__up__.*/gm, (line) => line.replaceAll("__up__", ".."));
  });
}
