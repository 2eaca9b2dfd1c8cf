import type { JsonObject } from "../../base/json";
import { formatBytes } from "../../wording/words";
import { capExceeded, driverError } from "../failures";
import { git } from "./process";
import { readStatus } from "./status";
import { CAPS } from "../limits";
import { locateInside } from "../files/locate";
import { collect } from "../commands/output";
import type { Workspace } from "../workspace";

/** An option, a range (`a..b`, `^a`, `a^!`, `a^@`, `a^-`), or an object inside a commit. */
const NOT_ONE_REF = /^[-^:]|\.\.|\^[!@-]/;

export async function gitStatus(workspace: Workspace, signal: AbortSignal): Promise<JsonObject> {
  const { branch, entries } = await readStatus(workspace, signal);
  return {
    ...(branch !== undefined && { branch }),
    clean: entries.length === 0,
    staged: sortedPaths(entries.filter((entry) => entry.staged)),
    unstaged: sortedPaths(entries.filter((entry) => entry.disk === "changed")),
    untracked: sortedPaths(entries.filter((entry) => entry.disk === "untracked")),
  };
}

export async function gitChangedFiles(workspace: Workspace, base: string | undefined, signal: AbortSignal) {
  if (base === undefined) return sortedPaths((await readStatus(workspace, signal)).entries);
  const tree = await resolveBase(workspace, base, signal);
  const args = ["diff", "--name-only", "-z", "--relative", "--no-renames", tree, "--"];
  return (await git(workspace.root, args, signal)).split("\0").filter(Boolean).sort();
}

export async function gitDiff(
  workspace: Workspace,
  base: string | undefined,
  path: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  // Git tracks a link itself, so it is asked about the name and not the target.
  const paths = path === undefined ? [] : [locateInside(workspace, path).namedPath];
  const tree = await resolveBase(workspace, base ?? "HEAD", signal);
  // The user's configuration must not change the format.
  const format = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
  const output = collect(CAPS.diffBytes, () =>
    capExceeded(
      `The diff is over the limit of ${formatBytes(CAPS.diffBytes)}. ` +
        `List git.changedFiles(base) and take git.diff(base, path) for one file at a time.`,
    ),
  );
  // Refreshing the index would lock it against a command that is committing.
  const args = ["-c", "diff.autoRefreshIndex=false", "diff", ...format, "--relative", tree, "--", ...paths];
  return git(workspace.root, args, signal, output);
}

export async function gitLog(
  workspace: Workspace,
  count: number,
  path: string | undefined,
  signal: AbortSignal,
) {
  if (count > CAPS.logCommits) {
    throw capExceeded(`git.log gives at most ${CAPS.logCommits} commits, and ${count} were asked for.`);
  }
  const format = ["-z", "--format=%H%n%aI%n%an%n%s", "--no-show-signature", "--encoding=UTF-8"];
  const paths = path === undefined ? [] : [locateInside(workspace, path).namedPath];
  // A new repository's HEAD is missing.
  const args = ["log", ...format, `--max-count=${count}`, "--ignore-missing", "HEAD", "--", ...paths];
  const commits = (await git(workspace.root, args, signal)).split("\0").filter(Boolean);
  return commits.map((commit) => {
    const [hash = "", date = "", author = "", subject = ""] = commit.split("\n");
    return { hash, subject, author, date };
  });
}

/** The id of the commit where HEAD and the ref parted, so that no text from a script reaches `git diff` as a revision. */
export async function resolveBase({ root }: Workspace, ref: string, signal: AbortSignal): Promise<string> {
  if (NOT_ONE_REF.test(ref)) {
    throw driverError(
      `The base ${JSON.stringify(ref)} must be one branch, tag or commit, not a range or an option.`,
    );
  }
  const idOf = async (name: string) =>
    (await git(root, ["rev-parse", "--verify", "--quiet", name], signal)).trim();
  const commit = ref === "HEAD" ? "" : await idOf(`${ref}^{commit}`);
  const base = commit ? await mergeBase(root, commit, ref, signal) : await idOf(`${ref}^{tree}`);
  if (base) return base;
  // Before the first commit, everything is new beside the empty tree.
  if (ref === "HEAD") return (await git(root, ["hash-object", "-t", "tree", "--stdin"], signal)).trim();
  throw driverError(
    `This repository has no branch, tag or commit ${JSON.stringify(ref)}. Check its spelling, or fetch it.`,
  );
}

async function mergeBase(root: string, commit: string, ref: string, signal: AbortSignal): Promise<string> {
  const base = (await git(root, ["merge-base", commit, "HEAD"], signal).catch(() => "")).trim();
  if (base) return base;
  if ((await git(root, ["rev-parse", "--is-shallow-repository"], signal)).trim() !== "true") return commit;
  throw driverError(
    `This clone is too shallow to show where HEAD left ${JSON.stringify(ref)}. Run "git fetch --unshallow", or in CI fetch the whole history.`,
  );
}

function sortedPaths(entries: { path: string }[]): string[] {
  return [...new Set(entries.map((entry) => entry.path))].sort();
}
