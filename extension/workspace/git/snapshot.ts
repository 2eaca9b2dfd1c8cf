import fs from "node:fs";
import path from "node:path";
import type { WorkspaceState } from "../../protocol/world";
import { isMissing } from "../../base/systemErrors";
import { git } from "./process";
import { readStatus } from "./status";
import { sha256 } from "../../base/hash";
import { hashFile } from "../files/hash";
import { locate } from "../files/locate";
import { findRepository } from "./repository";
import type { Workspace } from "../workspace";

type HashCache = Map<string, { stamp: string; hash: string }>;

/** File times can be this coarse, so a file written more recently may change again under the same stamp. */
const SETTLED_MS = 2000;

export function createSnapshotter(workspace: Workspace, scriptPath?: string): () => Promise<WorkspaceState> {
  const cache: HashCache = new Map();
  let latest: Promise<WorkspaceState> = Promise.resolve({ changed: {} });
  let next: Promise<WorkspaceState> | undefined;

  async function take(): Promise<WorkspaceState> {
    next = undefined;
    try {
      if (!findRepository(workspace.root)) return { changed: {} };
      const script = scriptPath === undefined ? undefined : locate(workspace, scriptPath).path;
      return await stateOf(workspace, cache, script);
    } catch {
      // With no base, nothing is vouched for, and so nothing is reused.
      return { changed: {} };
    }
  }

  // Callers share the next snapshot, never the one under way, which may have missed their last write.
  return () => (next ??= latest = latest.then(take));
}

async function stateOf(
  folder: Pick<Workspace, "root" | "gitPrefix">,
  cache: HashCache,
  script?: string,
): Promise<WorkspaceState> {
  const status = await readStatus(folder);
  const entries = status.entries.filter((entry) => entry.path !== script);
  // Git lists nothing in a folder that it ignores, which would look like a workspace that never changes.
  if (entries.length === 0 && (await tracksNothing(folder))) return { changed: {} };
  const index = entries.filter((entry) => entry.staged).map((entry) => [entry.path, entry.staged]);
  const changed = await Promise.all(
    entries
      .filter((entry) => entry.disk !== "same")
      .map(
        async (entry) => [entry.path, await hashEntry(path.join(folder.root, entry.path), cache)] as const,
      ),
  );
  return {
    base: sha256(JSON.stringify([status.head, status.branch, index])),
    changed: Object.fromEntries(changed),
  };
}

async function tracksNothing({ root, gitPrefix }: Pick<Workspace, "root" | "gitPrefix">): Promise<boolean> {
  return gitPrefix !== "" && (await git(root, ["ls-files", "--", "."])) === "";
}

async function hashEntry(file: string, cache: HashCache): Promise<string | null> {
  try {
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return sha256(`\0link to ${fs.readlinkSync(file)}`);
    if (stats.isDirectory() && findRepository(file) === file) {
      return sha256(JSON.stringify(await stateOf({ root: file, gitPrefix: "" }, cache)));
    }
    if (!stats.isFile()) return null;
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const cached = cache.get(file);
    if (cached?.stamp === stamp) return cached.hash;
    const settled = Date.now() - stats.ctimeMs > SETTLED_MS;
    const hash = await hashFile(file, stats.size);
    if (settled) cache.set(file, { stamp, hash });
    return hash;
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}
