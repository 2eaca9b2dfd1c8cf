import { throwIfStopped } from "../stopping";
import type { World } from "../world";
import type { Contents } from "./disk";
import { Folder } from "./folder";
import type { Origin } from "./origin";
import type { Worktree } from "./worktree";
import { runShellIn } from "./worktreeWorld";

/** Runs a read-only subagent's command in a copy of the workspace, or of its worktree, and keeps nothing of it. */
export async function runInThrowaway(
  { origin, contents, tree, nodeId }: { origin: Origin; contents: Contents; tree?: Worktree; nodeId: string },
  ...[line, signal, options]: Parameters<World["runShell"]>
): ReturnType<World["runShell"]> {
  const slot = await origin.pool.take();
  const prepare = async () => {
    const findTarget = async () => ({
      base: await (tree?.base(nodeId) ?? origin.now()),
      changes: tree?.state.changes ?? [],
    });
    const ignoredFrom = (await tree?.heldFolder(nodeId))?.top ?? origin.source.top;
    return Folder.fresh(slot, origin, contents, findTarget, ignoredFrom);
  };
  try {
    const folder = await (tree ? tree.inTurn(prepare) : prepare());
    throwIfStopped(signal);
    const { stdout, stderr, ...ending } = await runShellIn(folder, line, signal, options);
    await folder.holdsMore().catch(() => {});
    // The subagent goes on to read the files that the output names.
    return { ...ending, stdout: origin.pointBack(stdout), stderr: origin.pointBack(stderr) };
  } finally {
    slot.release();
  }
}
