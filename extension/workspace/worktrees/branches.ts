// Brings the branches that a subagent made in its worktree to the user's repository. It only ever creates refs.
import fs from "node:fs";
import path from "node:path";
import { fromBinary, nulSeparated } from "../checkpoints/objectStore";
import { pointerTo } from "../checkpoints/source";
import { gitBytes } from "../git/process";
import type { BaseTree } from "./baseTree";

const HEADS = "refs/heads/";

const slugOf = (text: string) => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-").slice(0, 40);

/** `number` counts the run's worktrees, since two names may have one slug. */
export function branchName(runId: string, number: number, worktree: string): string {
  const run = runId.replace("dwfrun-", "").slice(0, 8);
  return ["worktree", run, number, slugOf(worktree.replace(/ #\d+$/, ""))]
    .filter(Boolean)
    .join("-")
    .replace(/-$/, "");
}

interface Places {
  /** The tops of the worktree's folder, and of the user's repository. */
  from: string;
  to: string;
  base: BaseTree;
  /** The branch that it started on. */
  own: string;
}

/** Gives their names there, if it made any. Work on a branch that the user already has comes under a new name. */
export async function publishBranches({
  from,
  to,
  base,
  own,
}: Places): Promise<{ branches: string[]; isCommitted: boolean } | undefined> {
  const noHooks = ["-c", `core.hooksPath=${base.store.fileOf("no-hooks")}`];
  const inFolder = (args: string[], input?: Buffer) => {
    const env = {
      GIT_DIR: path.join(from, ".git"),
      GIT_COMMON_DIR: undefined,
      GIT_OBJECT_DIRECTORY: undefined,
    };
    return gitBytes({ args, cwd: from, env, input });
  };
  const inRepository = (args: string[], input?: Buffer) =>
    gitBytes({ args: [...noHooks, ...args], cwd: to, input });

  const before = new Map(
    nulSeparated(await base.store.git(["ls-tree", "-r", "-z", `${base.id}:refs`])).map((entry) => {
      const [described = "", ref = ""] = entry.split("\t");
      return [fromBinary(ref), described.slice(-40)];
    }),
  );
  const listing = await inFolder(["for-each-ref", "--format=%(objectname) %(refname)", HEADS]);
  const tips = [...listing.toString().matchAll(/^(\w+) (.+)$/gm)].map(([, commit = "", ref = ""]) => ({
    commit,
    ref,
  }));
  const made = tips.filter(({ commit, ref }) => before.get(ref) !== pointerTo(commit));
  const start = before.get(HEADS + own)!;
  const head = (await inFolder(["rev-parse", "--verify", "--quiet", "HEAD"]).catch(() => ""))
    .toString()
    .trim();
  const isOnNoBranch =
    head && (await inFolder(["for-each-ref", "--count=1", "--contains", head])).length === 0;
  if (isOnNoBranch) made.push({ commit: head, ref: `${HEADS}${own}-detached` });
  if (made.length === 0) return undefined;

  const wanted = Buffer.from([...made.map(({ commit }) => commit), `^${start}`, ""].join("\n"));
  const pack = await inFolder(["pack-objects", "--revs", "--local", "--quiet", "--stdout"], wanted);
  await inRepository(["unpack-objects", "-q"], pack);
  // A commit holds only pointers to the files that Git LFS stores.
  const large = path.join(from, ".git", "lfs", "objects");
  if (fs.existsSync(large)) {
    const common = (await inRepository(["rev-parse", "--git-common-dir"])).toString().trim();
    await fs.promises.cp(large, path.resolve(to, common, "lfs", "objects"), {
      recursive: true,
      force: false,
    });
  }

  /** True also if it is there already, as after a kill just here. The empty old value forbids any move. */
  async function create(name: string, commit: string): Promise<boolean> {
    await inRepository(["update-ref", "-m", "workflow: a subagent's branch", HEADS + name, commit, ""]).catch(
      () => {},
    );
    const now = await inRepository(["rev-parse", "--verify", "--quiet", HEADS + name]).catch(() => "");
    return now.toString().trim() === commit;
  }
  const names: string[] = [];
  for (const { commit, ref } of made) {
    const [name, spare] = [ref.slice(HEADS.length), `${own}-${commit.slice(0, 8)}`];
    if (await create(name, commit)) names.push(name);
    else if (await create(spare, commit)) names.push(spare);
    else throw new Error(`git could not create the branch ${spare}`);
  }
  const uncommitted = await inFolder([
    "-c",
    "core.fsmonitor=false",
    "status",
    "--porcelain",
    "--untracked-files",
  ]);
  return { branches: names, isCommitted: uncommitted.length === 0 };
}
