// Journal format 1 had no checkpoints. Around a command it recorded git's status of the workspace.
import { sha256 } from "../../../base/hash";
import type { Difference } from "../../../protocol/checkpoints";
import type { RunEvent, StepId } from "../../../protocol/events";
import type { RunState } from "../../../protocol/state/runState";
import type { Observation } from "../../../protocol/world";
import { MARKS } from "../../../reuse/history/chain";
import { describeCall } from "../../../wording/words";
import { gitBytes } from "../../../workspace/git/process";
import type { World } from "../../../workspace/world";

interface Status {
  /** Of HEAD, the branch and the index. Absent where nothing could be vouched for. */
  base?: string;
  /** The files that differed from the index, with their hashes. */
  changed: Record<string, string | null>;
}

type Recorded =
  (Observation & { git?: { state: Status; refs: string } }) | { kind: "workspace"; state: Status };

/** A status stands in for a checkpoint's id as its JSON. */
export const isStatus = (state: string | undefined) => state?.startsWith("{") === true;

/** Parts the statuses around a command from the other observations. */
export function sortObservations(recorded: Recorded[] = []) {
  const statuses = recorded.flatMap((seen) =>
    seen.kind === "workspace" ? [seen.state.base && JSON.stringify(seen.state)] : [],
  );
  const saw = recorded.flatMap((seen): Observation[] => {
    if (seen.kind === "workspace") return [];
    const { git, ...rest } = seen;
    return [git && rest.kind === "query" ? { ...rest, basis: `${git.state.base} ${git.refs}` } : rest];
  });
  return { saw, statuses };
}

/** The events as they would be recorded today. `keys` gives the key of each step that the run inherited. */
export function* upgraded(
  events: readonly RunEvent[],
  { steps }: RunState,
  keys = new Map<string, string>(),
): Generator<RunEvent> {
  const latest = new Map<StepId, { seq: number; calls?: string }>();
  for (const event of events) {
    const holder =
      event.type === "node-settled" ? event : event.type === "node-progress" ? event.entry : undefined;
    const recorded = holder && "saw" in holder ? (holder.saw as Recorded[] | undefined) : undefined;
    if (event.type === "node-reused" && !event.how) {
      // It has no `how` unless it was kept, since what others changed before it was not allowed for.
      const isKept =
        steps[event.nodeId]?.input.kind === "world" &&
        "ticks" in event &&
        (event.ticks as number[]).length === 0;
      yield { ...event, stepId: keys.get(event.stepId!) ?? event.stepId, how: isKept ? "kept" : undefined };
    } else if ("nodeId" in event && recorded?.some((seen) => seen.kind === "workspace" || seen.git)) {
      const { nodeId, seq, at } = event;
      const { saw, statuses } = sortObservations(recorded);
      const { seq: last = seq - 1, calls = "" } = latest.get(nodeId) ?? {};
      const input = steps[nodeId]?.input;
      const command = input?.kind === "world" ? describeCall(input.call) : calls;
      if (statuses.length > 0)
        yield { type: "command-started", nodeId, command, before: statuses[0], seq: last + 0.5, at };
      if (statuses.length > 1)
        yield { type: "command-ended", nodeId, after: statuses[1], files: [], lost: [], seq, at };
      yield (
        event.type === "node-progress" ? { ...event, entry: { ...event.entry, saw } } : { ...event, saw }
      ) as RunEvent;
    } else yield event;
    if (event.type !== "node-dispatched" && event.type !== "node-progress") continue;
    const reply = event.type === "node-progress" && event.entry.kind === "reply" ? event.entry : undefined;
    latest.set(event.nodeId, {
      seq: event.seq,
      calls: reply ? JSON.stringify(reply.toolCalls) : latest.get(event.nodeId)?.calls,
    });
  }
}

export async function statusNow(world: World): Promise<string | undefined> {
  const call = { op: "git-status" as const, args: [] };
  const [basis, { value }] = await Promise.all([
    world.basisOf(call),
    world.perform(call, new AbortController().signal),
  ]);
  const { unstaged, untracked } = value as { unstaged: string[]; untracked: string[] };
  const changed = [...unstaged, ...untracked].map(async (path) => [path, await world.hashOf(path)] as const);
  return (
    basis &&
    JSON.stringify({ base: basis.split(" ")[0], changed: Object.fromEntries(await Promise.all(changed)) })
  );
}

export async function compareStatuses(world: World, ...statuses: [string, string]): Promise<Difference[]> {
  const [from, to] = statuses.map((text) => JSON.parse(text) as Required<Status>) as [
    Required<Status>,
    Required<Status>,
  ];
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
