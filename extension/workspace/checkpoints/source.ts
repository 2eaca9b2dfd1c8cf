import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sha256 } from "../../base/hash";
import { git, gitBytes } from "../git/process";
import { findRepository } from "../git/repository";
import { nulSeparated } from "./objectStore";

/** What checkpoints are taken of: the workspace's whole repository, or else its folder. It is only read. */
export interface Source {
  top: string;
  repository?: { indexFile: string; headFile: string; excludeFile: string };
}

export async function findSource(root: string): Promise<Source> {
  const top = findRepository(root);
  if (top === undefined) return { top: root };
  const files = ["index", "HEAD", "info/exclude"].flatMap((name) => ["--git-path", name]);
  // Git refuses a repository that is damaged or someone else's. Its files are still worth keeping.
  const found = await git(top, ["rev-parse", ...files]).catch(() => undefined);
  // A repository in the home folder is for its settings, and taking it whole would copy all that the user has.
  if (found === undefined || (top !== root && (top === os.homedir() || (await isIgnoredFolder(root)))))
    return { top: root };
  const [indexFile = "", headFile = "", excludeFile = ""] = found
    .split("\n")
    .map((file) => path.resolve(top, file));
  return { top, repository: { indexFile, headFile, excludeFile } };
}

function isIgnoredFolder(folder: string): Promise<boolean> {
  return gitBytes({ args: ["check-ignore", "."], cwd: folder }).then(
    () => true,
    () => false,
  );
}

export async function ask({ top }: Source, args: string[], input?: Buffer): Promise<string> {
  const output = await gitBytes({ args: ["-c", "core.fsmonitor=false", ...args], cwd: top, input });
  return output.toString("latin1");
}

/** HEAD and every ref, as paths and ids. HEAD's path ends in its branch, so a change of either shows. */
export async function readRefs(source: Source): Promise<[string, string][]> {
  if (!source.repository) return [];
  const listing = await ask(source, ["for-each-ref", "--format=%(objectname)%(HEAD)%(refname)"]);
  const refs: [string, string][] = [];
  let head: [string, string] | undefined;
  for (const [, id = "", mark, name = ""] of listing.matchAll(/^(\w+)([* ])(.+)$/gm)) {
    refs.push([name, pointerTo(id)]);
    if (mark === "*") head = [`HEAD/${name}`, pointerTo(id)];
  }
  if (head) return [head, ...refs];
  // Detached, or before the first commit.
  const commit = (await git(source.top, ["rev-parse", "--verify", "--quiet", "HEAD"])).trim();
  const unborn = () => sha256(fs.readFileSync(source.repository!.headFile));
  return [[commit ? "HEAD/detached" : "HEAD/unborn", pointerTo(commit || unborn())], ...refs];
}

/** The index's entries, as `stage/mode/path` and id. */
export function indexPointers(listing: string): [string, string][] {
  return nulSeparated(listing).map((entry) => {
    const tab = entry.indexOf("\t");
    const [mode, id = "", stage] = entry.slice(0, tab).split(" ");
    return [`${stage}/${mode}/${entry.slice(tab + 1)}`, pointerTo(id)];
  });
}

/** A longer hash is cut to fit. Git takes such a prefix as the object's name. */
export function pointerTo(hash: string): string {
  return hash.slice(0, 40);
}
