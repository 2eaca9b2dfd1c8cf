import type { Difference } from "../../protocol/checkpoints";
import { MARKS } from "../../reuse/history/chain";
import type { Lookout } from "../../reuse/history/succession";
import type { World } from "../../workspace/world";
import { compareStatuses, isStatus, statusNow } from "./formatOne/workspaceStates";

/** The workspace and its checkpoints, in the terms of reuse's chain. What cannot be looked at is undefined. */
export function lookoutOn(world: World): Lookout {
  return {
    hashOf: (path) => world.hashOf(path).catch(() => "unreadable"),
    stateNow: (like) => (isStatus(like) ? statusNow(world) : world.checkpoints.take()).catch(() => undefined),
    async compare(from, to) {
      if (!from || !to || isStatus(from) !== isStatus(to)) return undefined;
      if (from === to) return [];
      return (isStatus(from) ? compareStatuses : compareCheckpoints)(world, from, to).catch(() => undefined);
    },
  };
}

async function compareCheckpoints({ checkpoints }: World, from: string, to: string): Promise<Difference[]> {
  const { files, index, refs } = await checkpoints.compare(from, to);
  const hashes = await checkpoints.hashesOf(files.flatMap(({ before, after }) => [before, after]));
  const marked = (mark: string, list: Difference[]) =>
    list.map((each) => ({ ...each, path: mark + each.path }));
  const modeOf = (version: string | null) => version?.split(" ")[0] ?? null;
  const modes = files
    .map(({ path, before, after }) => ({ path, before: modeOf(before), after: modeOf(after) }))
    .filter(({ before, after }) => before && after && before !== after);
  return files
    .map(({ path }, at): Difference => ({ path, before: hashes[2 * at]!, after: hashes[2 * at + 1]! }))
    .concat(marked(MARKS.mode, modes), marked(MARKS.index, index), marked(MARKS.ref, refs));
}
