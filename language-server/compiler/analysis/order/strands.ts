import { span } from "../../graphs/masks";
import type { Op, Spawn } from "../trace";
import type { HeapObject } from "../values/solver";
import { after, changed, merge, movedTo, retag, unite, uniteCursors, type Path } from "./path";
import type { Strand } from "./timeline";
import type { Outcome, Walker } from "./walker";

export function walkSpawn(walker: Walker, { promise, chained, body }: Spawn, fork: Path): void {
  const { timeline, scope, onSuspend } = walker;
  const strand: Strand = { parent: scope.strand, promise, chained, repeat: scope.repeat, awaits: new Set() };
  strand.settledAtFork = fork.settled;
  timeline.strands.push(strand);
  const [firstIssue, firstNode, firstActor] = [
    timeline.issues.length,
    timeline.nodes.length,
    timeline.actors.size,
  ];

  // An async function runs in its caller's turn up to its first `await`.
  let suspended = chained ? fork : undefined;
  walker.onSuspend = (path) => (suspended ??= path);
  const start = movedTo(
    fork,
    fork.cursor.map((exit) => ({ ...exit, forks: [...(exit.forks ?? []), strand] })),
  );
  const { end, arrivals } = walker.apart(() =>
    walker.landing("strand", () => walker.from(start, body, { strand })),
  );
  walker.onSuspend = onSuspend;

  const failures = (["throw", "may-throw"] as const).flatMap((destination) => {
    const path = merge(arrivals.filter((one) => one.destination === destination).map((one) => one.path));
    return path ? [{ path, destination }] : [];
  });
  const endsAt = timeline.nodes.length;
  walker.outcomes.set(promise, { done: end, failures, strand: { strand, fork, endsAt } });
  const isSeen = endsAt > firstNode || (end && end.open !== fork.open);
  walker.path = changed(fork, {
    started: fork.started | span(firstIssue, timeline.issues.length),
    hired: fork.hired | span(firstActor, timeline.actors.size),
    issued: (suspended ?? end ?? fork).issued,
    ahead: (suspended ?? end ?? fork).ahead,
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
  /** Under `allSettled`, a failure is a result like any other. */
  fails: boolean;
  /** Under `race` and `any`, it need not have finished. */
  race?: "fixed" | "pooled";
}

function waitsOf(walker: Walker, op: Extract<Op, { kind: "await" }>): Wait[] {
  const waits: Wait[] = [];
  const seen = new Set<HeapObject>();
  const candidates = op.value.objects.filter((object) => object.kind === op.of);
  const outermost: Omit<Wait, "outcome"> = { surely: candidates.length === 1, fails: true };
  const pending = candidates.map((object) => ({ object, how: outermost }));
  for (const { object, how } of pending) {
    walker.budget.spend();
    if (seen.has(object)) continue;
    seen.add(object);
    const { strand } = walker.scope;
    strand.awaits.add(object);
    if (object === strand.promise && strand.repeat?.op) strand.queuesFrom ??= walker.timeline.issues.length;
    const outcome = walker.outcomes.get(object);
    if (outcome)
      waits.push({ outcome, surely: how.surely && !outcome.doubtful, fails: how.fails, race: how.race });
    if (!object.follows) continue;
    const { inputs, mode, pooled } = object.follows;
    const race = mode === "first" ? (pooled ? "pooled" : "fixed") : how.race;
    const inner = { surely: how.surely, fails: how.fails && mode !== "allSettled", race };
    for (const input of inputs.objects)
      if (input.kind === "promise") pending.push({ object: input, how: inner });
  }
  return waits;
}

export function walkAwait(walker: Walker, op: Extract<Op, { kind: "await" }>, entry: Path): void {
  walker.onSuspend?.(entry);
  const waits = waitsOf(walker, op);
  let path = entry;
  for (const { outcome, surely, fails, race } of waits) {
    const ends = [outcome.done, ...(fails ? [] : outcome.failures.map((failure) => failure.path))];
    if (race && outcome.strand) outcome.strand.strand.raced = true;
    for (const end of ends) {
      if (end && race === "pooled") walker.raced.push(end);
      if (end && !race) path = after(path, end, surely);
    }
  }
  if (path.settled !== entry.settled) path = changed(path, { gates: [] });

  for (const { outcome, fails } of waits) {
    const strand = outcome.strand?.strand;
    if (strand && !fails) strand.forgiven = true;
    for (const { path: failed, destination } of fails ? outcome.failures : []) {
      // A promise from another branch cannot fail here, and one that was waited for has had its chance.
      const atStake = failed.settled & entry.started & ~entry.sure;
      if (destination === "may-throw" && atStake === 0n) continue;
      const skips = walker.depart(movedTo(after(entry, failed, false), failed.cursor), destination);
      if (skips && strand) strand.forgiven = true;
      if (skips) path = changed(path, { certain: false });
    }
  }
  walker.path = joined(walker, waits, path);
}

/** Brings the ends of the awaited strands into the cursor. */
function joined({ timeline, scope }: Walker, waits: Wait[], path: Path): Path {
  const joining = waits.filter(({ outcome }) => outcome.strand && path.open.includes(outcome.strand.strand));
  let { cursor, open } = path;
  for (const { outcome, race } of joining) {
    const { strand, fork, endsAt } = outcome.strand!;
    const ends = outcome.done?.cursor ?? [];
    const forkedAt = new Set(fork.cursor.map((exit) => exit.from));
    const elsewhere = cursor.filter((exit) => !forkedAt.has(exit.from));
    const isAlone = joining.length === 1 && !race && elsewhere.length === 0;
    if (isAlone && endsAt === timeline.nodes.length && strand.repeat === scope.repeat && ends.length > 0) {
      strand.inlined = true;
      cursor = ends;
    } else {
      const own = ends.filter((exit) => !forkedAt.has(exit.from));
      const mayDoNothing = own.length < ends.length || own.length === 0;
      cursor = uniteCursors([mayDoNothing ? cursor : elsewhere, retag(own, "join", race && "first")]);
    }
    const closedByIt = (other: Strand) =>
      fork.open.includes(other) && outcome.done?.open.includes(other) === false;
    if (!race) open = open.filter((other) => other !== strand && !closedByIt(other));
  }
  return joining.length > 0 ? changed(path, { cursor, open: open === path.open ? [...open] : open }) : path;
}
