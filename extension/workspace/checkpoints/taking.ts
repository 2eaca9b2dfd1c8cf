import fs from "node:fs";
import { replaceFileSync, stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import { allSettledOrThrow } from "../../base/promises";
import type { CheckpointId } from "../../protocol/checkpoints";
import { FileTree, type Unstored } from "./fileTree";
import { notePrivateModes } from "./privateModes";
import { nulEnded, nulSeparated, type ObjectStore } from "./objectStore";
import { ask, indexPointers, readRefs, type Source } from "./source";

/** A stored tree, and a fingerprint of what it was made from. */
interface Part {
  from: string;
  tree: string;
}

/** What lets the next checkpoint, in any process, redo only the parts that changed. */
interface Latest {
  top: string;
  files?: Part;
  index?: Part & { stamp: string };
  refs?: Part;
  whole?: Part;
  unstored: Unstored;
  /** Files that the user's git tracks although it would ignore them, and those of them not on disk. */
  forced: string[];
  forcedAbsent: string[];
}

const LATEST_FILE = "latest.json";

/** The caller holds the store's lock. `isFirst` is for a process's first checkpoint, which tidies up. */
export async function takeCheckpoint(
  store: ObjectStore,
  source: Source,
  { home, isFirst }: { home: string; isFirst: boolean },
): Promise<CheckpointId> {
  if (!store.exists()) await store.create();
  store.removeLeftovers();
  const last = readLatest(store, source.top);
  const files = new FileTree(store, source, home);
  const [scan, refList, { index, forced }, nowIgnored] = await allSettledOrThrow([
    files.scan(),
    readRefs(source),
    indexPart(store, source, last),
    // Only then, or a command that ignores a file would seem to have deleted it.
    isFirst && last.files ? files.ignoredEntries() : [],
  ]);

  const toLookFor = forced === last.forced ? last.forcedAbsent : forced;
  const present = toLookFor.filter((file) => files.isFile(file));
  const isForced = new Set(forced);
  const forcedAbsent = [...toLookFor, ...scan.gone].filter(
    (file) => isForced.has(file) && !files.isFile(file),
  );
  const unstored = await files.update({ ...scan, touched: scan.touched.concat(present) }, last.unstored);
  await files.drop(nowIgnored.filter((file) => !isForced.has(file)));

  notePrivateModes(store, files.privateModes);

  const filesPart =
    last.files?.from === stampOf(store.fileOf("index"))
      ? last.files
      : { tree: (await store.git(["write-tree"])).trim(), from: stampOf(store.fileOf("index")) };
  const refs = await part(last.refs, sha256(refList.join("\n")), () => store.treeOfPointers(refList));
  const trees = Object.entries({ files: filesPart, index, refs }).map(
    ([name, { tree }]) => `040000 tree ${tree}\t${name}`,
  );
  const whole = await part(last.whole, trees.join(), () =>
    store.git(["mktree", "-z"], { input: nulEnded(trees) }),
  );

  const latest = { top: source.top, files: filesPart, index, refs, whole, unstored, forced, forcedAbsent };
  if (JSON.stringify(latest) !== JSON.stringify(last))
    replaceFileSync(store.fileOf(LATEST_FILE), JSON.stringify(latest satisfies Latest));
  return whole.tree;
}

/** The next checkpoint then reads every file again, and rests on nothing that is stored. */
export function forgetLatest(store: ObjectStore): void {
  for (const name of [LATEST_FILE, "index"]) fs.rmSync(store.fileOf(name), { force: true });
}

export function latestId(store: ObjectStore): CheckpointId | undefined {
  return parseLatest(store)?.whole?.tree;
}

function readLatest(store: ObjectStore, top: string): Latest {
  const latest = parseLatest(store);
  if (latest?.top === top) return latest;
  forgetLatest(store);
  return { top, unstored: {}, forced: [], forcedAbsent: [] };
}

function parseLatest(store: ObjectStore): Latest | undefined {
  try {
    return JSON.parse(fs.readFileSync(store.fileOf(LATEST_FILE), "utf8")) as Latest;
  } catch {
    return undefined;
  }
}

/** `git status` rewrites the user's index with the same entries, so a new stamp need not mean a new tree. */
async function indexPart(store: ObjectStore, source: Source, last: Latest) {
  const stamp = source.repository ? stampOf(source.repository.indexFile) : "";
  if (last.index?.stamp === stamp) return { index: last.index, forced: last.forced };
  const listing = stamp && (await ask(source, ["ls-files", "-z", "--stage"]));
  const from = sha256(listing);
  if (last.index?.from === from) return { index: { ...last.index, stamp }, forced: last.forced };
  const [tree, ignored] = await allSettledOrThrow([
    store.treeOfPointers(indexPointers(listing)),
    listing ? ask(source, ["ls-files", "-z", "-c", "-i", "--exclude-standard"]) : Promise.resolve(""),
  ]);
  return { index: { from, tree, stamp }, forced: nulSeparated(ignored) };
}

async function part(last: Part | undefined, from: string, store: () => Promise<string>): Promise<Part> {
  return last?.from === from ? last : { from, tree: (await store()).trim() };
}
