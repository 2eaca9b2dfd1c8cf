import pLimit from "p-limit";
import type { CheckpointId, Difference } from "../../protocol/checkpoints";
import type { World } from "../../workspace/world";
import { type Fact, MARKS, type RunningCommand } from "./chain";
import { formatOneDifferences, type FormatOneState } from "./formatOne";
import type { Time } from "./history";

const COMPARISONS_AT_ONCE = 4;

/** The whole workspace, somewhere between two times. `state` is absent where none could be taken. */
export interface WholeState {
  from: Time;
  at: Time;
  state?: CheckpointId | FormatOneState;
}

export type CommandSpan = RunningCommand & { began: Time; ended?: Time };

/** With SHA-256 for files, as the chain has them. Undefined if the two cannot be compared. */
export async function differences(
  world: World,
  from: WholeState["state"],
  to: WholeState["state"],
): Promise<Difference[] | undefined> {
  try {
    if (typeof from === "object" && typeof to === "object")
      return await formatOneDifferences(world, from, to);
    if (typeof from !== "string" || typeof to !== "string") return undefined;
    if (from === to) return [];
    const { files, index, refs } = await world.checkpoints.compare(from, to);
    const hashes = await world.checkpoints.hashesOf(files.flatMap(({ before, after }) => [before, after]));
    const marked = (mark: string, list: Difference[]) =>
      list.map((each) => ({ ...each, path: mark + each.path }));
    const modes = files
      .map(({ path, before, after }) => ({ path, before: modeOf(before), after: modeOf(after) }))
      .filter(({ before, after }) => before && after && before !== after);
    return files
      .map(({ path }, at): Difference => ({ path, before: hashes[2 * at]!, after: hashes[2 * at + 1]! }))
      .concat(marked(MARKS.mode, modes), marked(MARKS.index, index), marked(MARKS.ref, refs));
  } catch {
    return undefined;
  }
}

const modeOf = (version: string | null) => version?.split(" ")[0] ?? null;

/** Whatever differs between two states in a row was seen at both. `states` are in order of time. */
export async function factsOfStates(
  world: World,
  states: WholeState[],
  commands: CommandSpan[],
): Promise<Fact[]> {
  const facts = await pLimit(COMPARISONS_AT_ONCE).map(states.slice(1), async (next, index) => {
    const last = states[index]!;
    const found = await differences(world, last.state, next.state);
    if (found?.length === 0) return [];
    // A command that was cut off has no last state, so nothing is put down to it.
    const during = found && commands.filter(({ began, ended }) => began < next.at && (ended ?? 0) >= next.at);
    return (found ?? [{ path: MARKS.unknown, before: null, after: `${next.at}` }]).flatMap(
      ({ path, before, after }): Fact[] => [
        { kind: "seen", path, hash: before, from: last.from, at: last.at },
        { kind: "seen", path, hash: after, from: next.from, at: next.at, during },
      ],
    );
  });
  return facts.flat();
}
