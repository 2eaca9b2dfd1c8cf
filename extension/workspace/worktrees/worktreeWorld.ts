import { isJsonObject, mapStrings } from "../../base/json";
import type { WorldCall } from "../../protocol/world";
import type { World } from "../world";
import type { Folder } from "./folder";
import { pythonPathIn } from "./repoint";
import type { Worktree } from "./worktree";
import { WorktreeFiles } from "./worktreeFiles";

/** The worktree as one step uses it. Paths are the workspace's, and so are the guards on them. */
export function worktreeWorld(tree: Worktree, nodeId: string): World {
  const { origin, state } = tree;
  const real = origin.world;
  const files = new WorktreeFiles(tree, nodeId);
  const locate = (given: string) => real.locate(origin.pointBack(given));
  return {
    root: real.root,
    isPrivate: true,
    checkpoints: real.checkpoints,
    checkpointObstacle: () => real.checkpointObstacle(),
    locate,
    isFile(file) {
      const change = state.changes.find(({ path }) => path === file.path);
      return change ? change.after !== null : real.isFile(file);
    },
    aliasesOf: (file) => real.aliasesOf(file),
    isRunLater: (file) => real.isRunLater(file),
    secretFilter: () => real.secretFilter(),
    scriptHasRead: (file, hash) => real.scriptHasRead(file, hash),
    basisOf: () => Promise.resolve(undefined),
    tidyAfter: (change) => void (change.worktree === undefined && real.tidyAfter(change)),
    readText: (file) => files.read([file], (world, own) => world.readText(own)),
    contentOf: (file) => files.read([file], (world, own) => world.contentOf(own)),
    hashOf: (given) => files.read([locate(given)], (world, own) => world.hashOf(own.realPath)),
    readBytes: (given, most) =>
      files.read([locate(given)], (world, own) => world.readBytes(own.realPath, most)),
    editFile: (file, oldText, newText, recorder) =>
      files.write([file], recorder, (world, marking, own) => world.editFile(own, oldText, newText, marking)),
    writeFile: (file, content, recorder) =>
      files.write([file], recorder, (world, marking, own) => world.writeFile(own, content, marking)),
    deleteFile: (file, recorder) =>
      files.write([file], recorder, (world, marking, own) => world.deleteFile(own, marking)),
    moveFile: (file, target, recorder) =>
      files.write([file, target], recorder, (world, marking, from, to) => world.moveFile(from, to, marking)),
    restoreFile: () => Promise.reject(new Error("Only the workspace's files are restored.")),
    async runShell(line, signal, options) {
      const before = state.changes;
      const result = await tree.inFolder(nodeId, signal, (folder) =>
        runShellIn(folder, line, signal, options),
      );
      return { ...result, changedFiles: state.changes !== before };
    },
    perform(call, signal) {
      if (call.op === "glob" || call.op === "grep") return files.search(call, signal);
      if (call.op !== "read")
        return tree.inFolder(nodeId, signal, (folder) => performIn(folder, call, signal));
      const file = locate(typeof call.args[0] === "string" ? call.args[0] : "");
      return files.read([file], (world, own) => world.perform({ ...call, args: [own.realPath] }, signal));
    },
  };
}

export async function runShellIn(folder: Folder, ...[line, signal, options]: Parameters<World["runShell"]>) {
  return withOurCauses(folder, await folder.world.runShell(folder.repoint(line), signal, options));
}

async function performIn(folder: Folder, call: WorldCall, signal: AbortSignal) {
  if (call.op !== "run") return folder.world.perform(call, signal);
  const args = call.args.map((arg) => mapStrings(arg, folder.repoint));
  const env = isJsonObject(args[2]) && args[2].env;
  if (isJsonObject(env) && typeof env.PYTHONPATH === "string")
    env.PYTHONPATH = pythonPathIn(folder.slot.path, env.PYTHONPATH);
  const { value, saw } = await folder.world.perform({ ...call, args }, signal);
  return { value: withOurCauses(folder, value as { exitCode: number; stderr: string }), saw };
}

/** Whoever reads a failure should know of a cause that lies with us. */
function withOurCauses<Result extends { exitCode: number; stderr: string }>(
  folder: Folder,
  result: Result,
): Result {
  if (result.exitCode === 0) return result;
  const causes = Object.entries({
    "Too large to copy into this worktree": folder.leftOut,
    "Cut off in this worktree, as links to a folder that holds the real workspace": folder.cutOffLinks,
  }).flatMap(([cause, paths]) => (paths.length > 0 ? `\n[${cause}: ${paths.join(", ")}]\n` : []));
  return { ...result, stderr: result.stderr + causes.join("") };
}
