import fs from "node:fs";
import path from "node:path";
import type { CheckpointObstacle } from "../../protocol/checkpoints";
import { gitBytes, GitMissing } from "../git/process";
import { findRepository } from "../git/repository";
import { CHECKPOINT_CAPS } from "../limits";
import { listFiles } from "../search/ripgrep";
import type { Workspace } from "../workspace";

/** Why no checkpoint could be taken, as far as can be told without taking one. */
export async function checkpointObstacle(workspace: Workspace): Promise<CheckpointObstacle | undefined> {
  const hasNoGit = gitBytes({ args: ["--version"], cwd: workspace.root }).then(
    () => false,
    (error) => error instanceof GitMissing,
  );
  const files = trackedCount(workspace.root) ?? (await listedCount(workspace));
  return (await hasNoGit) ? "noGit" : files > CHECKPOINT_CAPS.files ? "tooManyFiles" : undefined;
}

/** An index starts with its signature, its version and its number of entries. */
function trackedCount(root: string): number | undefined {
  try {
    const descriptor = fs.openSync(path.join(findRepository(root) ?? root, ".git", "index"), "r");
    const header = Buffer.alloc(12);
    fs.readSync(descriptor, header);
    fs.closeSync(descriptor);
    return header.readUInt32BE(8);
  } catch {
    return undefined;
  }
}

async function listedCount(workspace: Workspace): Promise<number> {
  const enough = new AbortController();
  let count = 0;
  const walk = { folder: workspace.root, flags: [], signal: enough.signal };
  await listFiles(workspace, walk, () => ++count > CHECKPOINT_CAPS.files && enough.abort()).catch(() => {});
  return count;
}
