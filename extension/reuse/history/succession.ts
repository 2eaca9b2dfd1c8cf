import { calledPaths } from "../../protocol/library";
import { inTurns } from "../../base/inTurns";
import { type RunEvent, siteOf } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { isRepeatable } from "../../protocol/world";
import { type Compare, extendChain, type Fact, factsOfStates, type WholeState } from "./chain";
import { Collector } from "./collect";
import { type EarlierStep, type History, type Sighting, writtenCommands } from "./history";

export interface Lookout {
  compare: Compare;
  hashOf(path: string): Promise<string | null>;
  /** The whole workspace now, in a form that can be compared with `like`. */
  stateNow(like?: string): Promise<string | undefined>;
}

/** What a run leaves to its successor. It extends the chain of `older` up to today's workspace. */
export async function historyAfter(
  older: History,
  state: RunState,
  events: Iterable<RunEvent>,
  lookout: Lookout,
) {
  const { chain, scriptPaths, runIds } = older;
  const { rehearsal, scriptPath, script } = state.origin!;
  const collector = new Collector(state, older);
  if (!rehearsal) await inTurns([...events], (event) => collector.read(event));
  const own = collector.steps();
  const steps = state.status === "completed" ? own : own.concat(unreached(older, own));

  const commands = new Map(older.commands.map((each) => [each.key, each]));
  const written = writtenCommands(script);
  for (const { key, nodeId = "", label: line } of own) {
    const input = state.steps[nodeId]?.input;
    if (
      input?.kind !== "world" ||
      input.call.op !== "run" ||
      !collector.dispatched.has(nodeId) ||
      isRepeatable(input.call)
    )
      continue;
    commands.set(key, {
      key,
      program: input.call.args[0] as string,
      line,
      written: written.get(siteOf(nodeId)),
    });
  }

  const now = { from: chain.now + state.seq + 1, at: chain.now + state.seq + 1 };
  const sightings = steps.flatMap((step) => step.saw.map(({ seen }) => seen));
  const states: WholeState[] = [chain.last ?? [], collector.states].flat().sort((a, b) => a.at - b.at);
  const hasCommands = sightings.some((seen) => seen.kind === "command");
  if (hasCommands) states.push({ ...now, state: await lookout.stateNow(states.at(-1)?.state) });
  const facts: Fact[] = collector.facts.concat(await factsOfStates(states, collector.spans, lookout.compare));
  for (const path of new Set(sightings.flatMap((seen) => (seen.kind === "file" ? seen.path : []))))
    facts.push({ kind: "seen", path, hash: await lookout.hashOf(path), ...now });
  extendChain(chain, facts);
  [chain.now, chain.last] = [now.at, hasCommands ? states.at(-1) : undefined];

  const paths = [...new Set(scriptPaths.concat(scriptPath ?? [], calledPaths(script)))];
  const history = {
    steps,
    chain,
    commands: [...commands.values()],
    scriptPaths: paths,
    runIds: [...runIds, state.runId],
  };
  judge(history);
  return { history, transcripts: collector.transcripts };
}

/** The steps that the run inherited and neither carried over nor ran again. */
function unreached({ steps, chain }: History, own: EarlierStep[]): EarlierStep[] {
  const reached = new Map(own.map((step) => [step.key, step]));
  const isSameSoFar = own.every(
    ({ key, checkedAt, unfit }, rank) => key === steps[rank]?.key && checkedAt && !unfit,
  );
  return steps.flatMap((step) => {
    const { key, kind, unfit, unreachedSince = chain.now } = step;
    const again = reached.get(key);
    // Or the cache would give the very answer that the user wanted replaced.
    if (again?.unfit && unfit?.kind === "askedAgain") again.unfit = unfit;
    // The person was not answering about what the run has done since.
    const outdated =
      (kind === "answer" || kind === "sleep") && !isSameSoFar
        ? ({ kind: "followsChange" } as const)
        : undefined;
    return again ? [] : { ...step, nodeId: undefined, unreachedSince, unfit: unfit ?? outdated };
  });
}

/** Applies the rules that need the whole history. */
function judge({ steps, chain }: History): void {
  const edits = [...chain.files.values()].flatMap(({ writes }) => writes.filter((write) => write.changeId));
  const written = new Set(steps.flatMap((step) => step.wrote));
  const lastEdit = edits.reduce((last, { at }) => (written.has(at) && at > last ? at : last), 0);
  const isStillOnDisk = ({ seen, at }: Sighting) =>
    seen.kind === "file" && !chain.files.get(seen.path)?.writes.some((write) => write.at > at);
  for (const step of steps) {
    // Its cause may lie in what no checkpoint sees, such as a package that was missing.
    if ((step.failedAt ?? 0) > lastEdit) step.unfit ??= { kind: "commandFailed" };
    if (step.kind === "read" && !step.worktree && step.saw.every(isStillOnDisk)) step.outcome = undefined;
  }
}
