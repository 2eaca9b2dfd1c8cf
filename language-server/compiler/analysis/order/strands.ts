import { bit, both, either, EVERYTHING, has, members, span, type Mask } from "../../graphs/masks";
import type { Op, Spawn } from "../trace";
import type { HeapObject } from "../values/solver";
import { after, changed, merge, retag, unite, type Path } from "./path";
import type { Strand } from "./timeline";
import type { Outcome, Walker } from "./walker";

export function walkSpawn(walker: Walker, { promise, chained, body }: Spawn, fork: Path): void {
  const { timeline, scope, onSuspend } = walker;
  const strand: Strand = { parent: scope.strand, promise, chained, repeat: scope.repeat, awaits: new Set() };
  timeline.strands.push(strand);
  const [firstIssue, firstNode, firstActor] = [
    timeline.issues.length,
    timeline.nodes.length,
    timeline.actors.size,
  ];

  // An async function runs in its caller's turn up to its first `await`.
  let suspended = chained ? fork : undefined;
  const milestone = timeline.count("milestone");
  const begun = fork.passed | bit(milestone);
  let passedAtOnce = chained ? begun : EVERYTHING;
  walker.onSuspend = (path) => {
    suspended ??= path;
    passedAtOnce = both(passedAtOnce, path.passed);
  };
  const cursor = fork.cursor.map((exit) => ({ ...exit, forks: [...(exit.forks ?? []), strand] }));
  const start = changed(fork, { cursor, passed: begun });
  const { end, arrivals, passedAtThrow } = walker.apart(() =>
    walker.landing("strand", () => walker.from(start, body, { strand })),
  );
  walker.onSuspend = onSuspend;

  const failures = (["throw", "may-throw"] as const).flatMap((destination) => {
    const path = merge(arrivals.filter((one) => one.destination === destination).map((one) => one.path));
    return path ? [{ path, destination }] : [];
  });
  const endsAt = timeline.nodes.length;
  walker.outcomes.set(promise, {
    done: end,
    failures,
    strand: { strand, fork, endsAt, milestone, passedAtThrow },
  });
  const passed = passedAtOnce & passedAtThrow & (end?.passed ?? EVERYTHING);
  const isSeen = endsAt > firstNode || (end && end.open !== fork.open);
  walker.path = changed(fork, {
    started: fork.started | span(firstIssue, timeline.issues.length),
    hired: fork.hired | span(firstActor, timeline.actors.size),
    issued: (suspended ?? end ?? fork).issued,
    ahead: (suspended ?? end ?? fork).ahead,
    passed: passed === EVERYTHING ? begun : passed,
    open: isSeen ? unite([fork.open, end?.open ?? [], [strand]]) : fork.open,
  });
}

export function walkSignal(
  walker: Walker,
  { opens, feeds }: Extract<Op, { kind: "signal" }>,
  path: Path,
): void {
  const { fedAfter } = walker.timeline;
  walker.scope.strand.signals = true;
  for (const stream of feeds?.objects ?? [])
    fedAfter.set(stream, (fedAfter.get(stream) ?? 0n) | path.settled);
  for (const gate of opens?.objects ?? []) {
    walker.outcomes.set(gate, {
      done: merge([walker.outcomes.get(gate)?.done, path]),
      failures: [],
      doubtful: true,
    });
  }
}

interface Wait {
  outcome: Outcome;
  surely: boolean;
  /** No condition decides whether it is among what is awaited. */
  kept: boolean;
  /** Under `allSettled`, a failure is a result like any other. */
  fails: boolean;
  /** Under `race` and `any`, it need not have finished. */
  race?: "fixed" | "pooled";
}

function waitsOf(walker: Walker, op: Extract<Op, { kind: "await" }>, entry: Path): Wait[] {
  const waits: Wait[] = [];
  const seen = new Set<HeapObject>();
  const candidates = op.value.objects.filter((object) => object.kind === op.of);
  const outermost: Omit<Wait, "outcome"> = { surely: candidates.length === 1, kept: true, fails: true };
  const pending = candidates.map((object) => ({ object, how: outermost }));
  for (const { object, how } of pending) {
    walker.budget.spend();
    if (seen.has(object)) continue;
    seen.add(object);
    const { strand } = walker.scope;
    strand.awaits.add(object);
    if (object === strand.promise && strand.repeat?.op) strand.queuesFrom ??= walker.timeline.issues.length;
    const outcome = walker.outcomes.get(object);
    const kept = how.kept && !object.optional;
    if (outcome)
      waits.push({
        outcome,
        surely: how.surely && !outcome.doubtful,
        kept,
        fails: how.fails,
        race: how.race,
      });
    if (how.fails && (object.handMade || (!outcome && !object.follows))) walker.mayThrow(entry.passed);
    if (!object.follows) continue;
    const { inputs, mode, pooled } = object.follows;
    const race = mode === "first" ? (pooled ? "pooled" : "fixed") : how.race;
    const inner = {
      surely: how.surely,
      kept: kept && !object.handMade,
      fails: how.fails && mode !== "allSettled",
      race,
    };
    for (const input of inputs.objects)
      if (input.kind === "promise") pending.push({ object: input, how: inner });
  }
  return waits;
}

export function walkAwait(walker: Walker, op: Extract<Op, { kind: "await" }>, entry: Path): void {
  walker.onSuspend?.(entry);
  const waits = waitsOf(walker, op, entry);
  const { racedAt, nodes } = walker.timeline;
  let path = entry;
  for (const { outcome, surely, fails, race } of waits) {
    const ends = [outcome.done, ...(fails ? [] : outcome.failures.map((failure) => failure.path))];
    for (const end of ends) {
      if (end && race === "pooled") walker.raced.push(end);
      if (end && race)
        for (const index of members(end.settled & entry.started & ~entry.settled))
          if (!racedAt.has(index)) racedAt.set(index, nodes.length);
      if (end && !race) path = after(path, end, surely);
    }
  }
  const passed = waits.reduce((mask, wait) => either(mask, passedBy(wait, entry)), entry.passed);
  path = changed(path, { passed, gates: path.settled === entry.settled ? path.gates : [] });

  for (const { outcome, surely } of waits.filter(({ fails }) => fails)) {
    walker.mayThrow(entry.passed | (outcome.strand?.passedAtThrow ?? 0n));
    for (const { path: failed, destination } of outcome.failures) {
      // Skip a failure that cannot surface here: the step is on another branch, or an earlier `await` would
      // have thrown it.
      const atStake = failed.settled & entry.started & ~entry.sure;
      if (destination === "may-throw" && atStake === 0n) continue;
      const thrown = { cursor: failed.cursor, passed: entry.passed | failed.passed };
      walker.depart(changed(after(entry, failed, surely && waits.length === 1), thrown), destination);
    }
  }
  walker.path = joined(walker, waits, path);
}

/** What a strand has surely passed once the wait for it is over. */
function passedBy({ outcome: { strand, done }, surely, kept, fails, race }: Wait, entry: Path): Mask {
  if (!strand || !done || !surely || !kept || race || !has(entry.passed, strand.milestone)) return 0n;
  return fails ? done.passed : done.passed & strand.passedAtThrow;
}

/** Brings the ends of the awaited strands into the cursor. */
function joined({ timeline, scope }: Walker, waits: Wait[], path: Path): Path {
  if (!waits.some(({ outcome }) => outcome.strand)) return path;
  const open = new Set(path.open);
  const joining = waits.filter(({ outcome }) => outcome.strand && open.has(outcome.strand.strand));
  if (joining.length === 0) return path;
  const cursor = new Map(path.cursor.map((exit) => [exit.from, exit]));
  for (const {
    outcome: { strand: begun, done },
    race,
  } of joining) {
    const { strand, fork, endsAt } = begun!;
    const ends = done?.cursor ?? [];
    const forkedAt = new Set(fork.cursor.map((exit) => exit.from));
    const isAlone = joining.length === 1 && !race && path.cursor.every((exit) => forkedAt.has(exit.from));
    if (!race) for (const closed of [strand, ...closedBetween(fork, done)]) open.delete(closed);
    if (isAlone && endsAt === timeline.nodes.length && strand.repeat === scope.repeat && ends.length > 0) {
      strand.inlined = true;
      return changed(path, { cursor: ends, open: [...open] });
    }
    const own = ends.filter((exit) => !forkedAt.has(exit.from));
    const mayDoNothing = own.length < ends.length || own.length === 0;
    if (!mayDoNothing) for (const from of forkedAt) cursor.delete(from);
    for (const exit of retag(own, "join", race && "first"))
      if (!cursor.has(exit.from)) cursor.set(exit.from, exit);
  }
  return changed(path, { cursor: [...cursor.values()], open: [...open] });
}

/** The strands that one strand joined on its way. */
function closedBetween(fork: Path, end: Path | undefined): Strand[] {
  if (!end || end.open === fork.open) return [];
  const still = new Set(end.open);
  return fork.open.filter((strand) => !still.has(strand));
}
