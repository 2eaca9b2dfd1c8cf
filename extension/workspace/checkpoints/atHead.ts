import fs from "node:fs";
import type { CheckpointId } from "../../protocol/checkpoints";
import { driverError } from "../failures";
import { gitBytes } from "../git/process";
import { nulEnded, nulSeparated, type ObjectStore, POINTER_MODE } from "./objectStore";
import { ask, pointerTo, readRefs, type Source } from "./source";

const INDEX = "head-index";
const pathOf = (entry: string) => entry.slice(entry.indexOf("\t") + 1);

/**
 * A checkpoint as it would be with no uncommitted work, and with a new branch checked out. A commit made there
 * holds only its author's changes. The caller holds the store's lock.
 */
export async function atHead(store: ObjectStore, source: Source, from: CheckpointId, branch: string) {
  const [[head, commit] = ["HEAD/unborn", ""], ...refs] = await readRefs(source);
  if (head === "HEAD/unborn")
    throw driverError(
      "A subagent can work on a branch of its own only in a git repository that has a commit.",
    );
  const committed = nulSeparated(await ask(source, ["ls-tree", "-r", "-z", commit]));
  const index = committed.map((entry): [string, string] => {
    const [mode, , id = ""] = entry.split(/[ \t]/, 3);
    return [`0/${mode}/${pathOf(entry)}`, pointerTo(id)];
  });
  const own = `refs/heads/${branch}`;
  const parts = {
    files: await committedFiles(store, source, from, commit, committed),
    index: await store.treeOfPointers(index),
    refs: await store.treeOfPointers([[`HEAD/${own}`, commit], [own, commit], ...refs]),
  };
  const entries = Object.entries(parts).map(([name, tree]) => `040000 tree ${tree}\t${name}`);
  return (await store.git(["mktree", "-z"], { input: nulEnded(entries) })).trim();
}

/** Only the files that differ are checked out, by the user's git, so that line ends and filters are as usual. */
async function committedFiles(
  store: ObjectStore,
  source: Source,
  from: string,
  commit: string,
  entries: string[],
) {
  const tracked = new Set(entries.map(pathOf));
  const submodules = entries
    .filter((entry) => entry.startsWith(POINTER_MODE))
    .map((entry) => `${pathOf(entry)}/`);
  const differing = await ask(source, [
    "diff-index",
    "-z",
    "--name-only",
    "--ignore-submodules",
    commit,
    "--",
  ]);
  const changed = nulSeparated(differing).filter((file) => tracked.has(file));
  const added = nulSeparated(await store.git(["ls-tree", "-r", "-z", "--name-only", `${from}:files`])).filter(
    (file) => !tracked.has(file) && !submodules.some((folder) => file.startsWith(folder)),
  );
  const scratch = store.fileOf("head-files");
  const tidy = () => {
    for (const name of [scratch, store.fileOf(INDEX), store.fileOf(`${INDEX}.lock`)])
      fs.rmSync(name, { recursive: true, force: true });
  };
  const ours = (args: string[], input?: Buffer) =>
    store.git(args, { index: INDEX, workTree: scratch, input });
  const theirs = (args: string[], input?: Buffer) =>
    gitBytes({
      args: [
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.splitIndex=false",
        "-c",
        `core.hooksPath=${store.fileOf("no-hooks")}`,
        ...args,
      ],
      cwd: source.top,
      env: { GIT_INDEX_FILE: store.fileOf(INDEX) },
      input,
    });
  try {
    tidy();
    fs.mkdirSync(scratch);
    if (changed.length > 0) {
      await theirs(["read-tree", commit]);
      await theirs(["checkout-index", "-z", `--prefix=${scratch}/`, "--stdin"], nulEnded(changed));
      fs.rmSync(store.fileOf(INDEX));
    }
    await ours(["read-tree", `${from}:files`]);
    await ours(["update-index", "--force-remove", "-z", "--stdin"], nulEnded([...added, ...changed]));
    await ours(["update-index", "--add", "--replace", "-z", "--stdin"], nulEnded(changed));
    return (await ours(["write-tree"])).trim();
  } finally {
    tidy();
  }
}
