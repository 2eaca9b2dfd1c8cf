// Journal format 1 recorded the workspace as git's status of it, and handed on its steps in another form.
import type { Difference } from "../../protocol/checkpoints";
import type { Observation } from "../../protocol/world";
import { sha256 } from "../../base/hash";
import { gitBytes } from "../../workspace/git/process";
import type { World } from "../../workspace/world";
import { MARKS } from "./chain";

export interface FormatOneState {
  /** Of HEAD, the branch and the index. Absent where nothing could be vouched for. */
  base?: string;
  /** The files that differed from the index, with their hashes. */
  changed: Record<string, string | null>;
}

type Recorded =
  | (Observation & { git?: { state: FormatOneState; refs: string } })
  | { kind: "workspace"; state: FormatOneState };

/** Parts the states around a command from the other observations. */
export function sortObservations(recorded: Recorded[]) {
  const states = recorded.flatMap((seen) => (seen.kind === "workspace" ? [seen.state] : []));
  const observations = recorded.flatMap((seen): Observation[] => {
    if (seen.kind === "workspace") return [];
    const { git, ...rest } = seen;
    return [git && rest.kind === "query" ? { ...rest, basis: `${git.state.base} ${git.refs}` } : rest];
  });
  return { observations, states };
}

export async function formatOneStateNow(world: World): Promise<FormatOneState> {
  const call = { op: "git-status" as const, args: [] };
  const [basis, { value }] = await Promise.all([
    world.basisOf(call),
    world.perform(call, new AbortController().signal),
  ]);
  const { unstaged, untracked } = value as { unstaged: string[]; untracked: string[] };
  const changed = [...unstaged, ...untracked].map(async (path) => [path, await world.hashOf(path)] as const);
  return { base: basis?.split(" ")[0], changed: Object.fromEntries(await Promise.all(changed)) };
}

export async function formatOneDifferences(
  world: World,
  from: FormatOneState,
  to: FormatOneState,
): Promise<Difference[] | undefined> {
  if (!from.base || !to.base) return undefined;
  if (from.base !== to.base) return [{ path: `${MARKS.ref}HEAD`, before: from.base, after: to.base }];
  const [before, after] = [new Map(Object.entries(from.changed)), new Map(Object.entries(to.changed))];
  // Had the index changed since, a later comparison would show it.
  const indexed = (path: string) =>
    gitBytes({ args: ["cat-file", "--filters", `:0:./${path}`], cwd: world.root }).then(sha256, () => null);
  const hashIn = async (files: typeof before, path: string) =>
    files.has(path) ? files.get(path)! : indexed(path);
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  return Promise.all(
    paths.map(async (path) => ({
      path,
      before: await hashIn(before, path),
      after: await hashIn(after, path),
    })),
  );
}
