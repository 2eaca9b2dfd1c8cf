import type ts from "typescript";
import { bit, latest, members, span } from "../../graphs/masks";
import { excerpt } from "../labels";
import type { Call, Loop, Routine } from "../trace";
import type { Value } from "../values/solver";
import { after, changed, merge, movedTo, retag, type Exit, type Path } from "./path";
import type { Repeat, Scope } from "./timeline";
import type { Walker } from "./walker";

/** A collection's size, if it is one list that nothing changes. */
function sizeOf(collection: Value, hops = 0): number | undefined {
  const length = collection?.objects.length === 1 ? collection.objects[0]!.length : undefined;
  return typeof length === "object" ? (hops < 20 ? sizeOf(length, hops + 1) : undefined) : length;
}

function repeatScope(
  walker: Walker,
  repeat: Repeat,
  key: ts.Node,
  label: string | undefined,
): Partial<Scope> {
  const { op, size } = repeat;
  const describe = () => ({
    kind: op && op.style !== "condition" ? ("fanout" as const) : ("loop" as const),
    ...(label !== undefined && { label }),
    ...(size !== undefined && { size }),
    range: walker.script.rangeOf(key),
  });
  return { repeat, place: { parent: walker.scope.place, describe } };
}

export function walkLoop(walker: Walker, op: Loop, entry: Path): void {
  const { timeline, scope: outer } = walker;
  const size = sizeOf(op.collection);
  const repeat: Repeat = {
    id: timeline.count("repeat"),
    parent: outer.repeat,
    op,
    goesRound: false,
    size,
    overlapping: 0n,
  };
  const label = op.subject && excerpt(walker.script, op.subject);
  const scope = repeatScope(walker, repeat, op.node, label);
  const guards = op.style === "condition" && op.test ? [...outer.guards, op.test] : outer.guards;
  const entered = op.entered === true || (size ?? 0) > 0;
  const [firstIssue, firstNode, top] = [timeline.issues.length, timeline.nodes.length, walker.loopTop()];
  const isNew = (exit: Exit) => exit.from >= firstNode;
  const outerRaces = walker.raced;

  walker.construct(entry, () => {
    walker.raced = [];
    const departures = walker.departuresFromHere();
    const tested = walker.from(
      movedTo(entry, [...entry.cursor, { from: top, kind: "loop" }]),
      op.head,
      scope,
    );
    if (!tested) return undefined;
    const cursor = op.style === "callback" ? retag(tested.cursor, "fork", label) : tested.cursor;
    const end = walker.from(movedTo(tested, cursor), op.body, {
      ...scope,
      guards,
    });
    if (end) {
      repeat.roundEnd = end;
      closeRound(walker, repeat, end, firstIssue);
      // A jump out of the loop may come after whole rounds.
      if (repeat.goesRound) for (const arrival of departures()) arrival.path = afterRounds(arrival.path, end);
      if (op.style !== "callback") walker.loopBack(top, end.cursor.filter(isNew), label);
    }
    if (!op.subject) return undefined;

    let left = merge([end, entered ? undefined : tested]);
    if (!left) return undefined;
    // A loop that races a pool runs until the pool is empty.
    if (op.style === "condition") for (const entrant of walker.raced) left = after(left, entrant, false);
    if (op.style === "callback") {
      const drawn = retag(left.cursor.filter(isNew), "join");
      return movedTo(left, drawn.length > 0 ? drawn : entry.cursor);
    }
    const last = tested.cursor.some(isNew) ? tested.cursor : left.cursor;
    return movedTo(left, retag(last, "exit", label));
  });
  walker.raced = outerRaces;
  walker.loopEnd(top);
  if (walker.path)
    walker.path = movedTo(
      walker.path,
      walker.path.cursor.filter((exit) => exit.from !== top),
    );
}

function afterRounds(path: Path, roundEnd: Path): Path {
  const { cursor, gates, passed } = path;
  return changed(merge([path, roundEnd])!, { cursor, gates, passed });
}

function closeRound({ timeline, budget }: Walker, repeat: Repeat, end: Path, first: number): void {
  const { issues, carries } = timeline;
  const inside = span(first, issues.length);
  repeat.goesRound = repeat.size === undefined || repeat.size > 1;
  repeat.overlapping |= inside & end.started & ~end.settled;
  if (!repeat.goesRound || inside === 0n) return;
  const openers = members(inside).filter((index) => issues[index]!.before.settled < bit(first));
  for (const closer of latest(end.settled & inside, (index) => issues[index]!.before.settled)) {
    budget.spend(10 * openers.length);
    for (const opener of openers)
      if (opener !== closer) carries.push({ from: closer, to: opener, loop: repeat.id });
  }
}

export function walkCall(walker: Walker, { callee, targets, dequeues }: Call, entry: Path): void {
  const matters = (target: Routine) => walker.timed.has(target) && !(dequeues && walker.walked.has(target));
  if (targets.some((target) => !matters(target) && walker.throwing.has(target)))
    walker.mayThrow(entry.passed);
  if (!targets.some(matters)) return;
  if (targets.length === 1 && !dequeues) return void (walker.path = enter(walker, targets[0]!, entry));
  const start = movedTo(entry, retag(entry.cursor, "branch"));
  const outer = walker.scope;
  // A queued task runs as often as it was queued, whatever loop drains the queue.
  const queuedIn = dequeues && walker.walked.get(dequeues);
  if (queuedIn)
    walker.scope = { ...outer, repeat: queuedIn.repeat, place: queuedIn.place, guards: queuedIn.guards };
  else {
    // Whatever chose the function decides whether its steps run.
    const table = outer.repeat?.size === targets.length ? outer.repeat : outer.table;
    walker.scope = { ...outer, table, guards: [...outer.guards, callee] };
  }
  walker.construct(entry, () =>
    merge(targets.map((target) => (matters(target) ? enter(walker, target, start) : start))),
  );
  walker.scope = outer;
  if (dequeues && walker.path)
    walker.path = changed(deferrable(entry, walker.path), { passed: entry.passed });
}

/** A queued task, or a later level of a recursion, may be issued after its caller has moved on. */
function deferrable(entry: Path, end: Path): Path {
  return changed(end, { ahead: entry.ahead | (end.ahead & end.sure) });
}

function enter(walker: Walker, routine: Routine, entry: Path): Path | undefined {
  const { running, walked, timeline } = walker;
  const again = running.get(routine);
  if (again) {
    walker.mayThrow(entry.passed);
    again.repeat.goesRound = true;
    walker.loopBack(again.top, entry.cursor, "recursion");
    again.fansOut ||= fansOut(walker.scope.repeat, again.repeat);
    closeRound(walker, again.repeat, entry, again.firstIssue);
    return entry;
  }
  // Only a coarse analysis shares a routine between calls.
  if (walked.has(routine)) return entry;
  walked.set(routine, walker.scope);
  if (!routine.recursion?.calls.some((call) => !call.dequeues)) return walker.from(entry, routine.body);

  const repeat: Repeat = {
    id: timeline.count("repeat"),
    parent: walker.scope.repeat,
    goesRound: false,
    overlapping: 0n,
  };
  const recursion = { top: walker.loopTop(), repeat, firstIssue: timeline.issues.length, fansOut: false };
  running.set(routine, recursion);
  const start = movedTo(entry, [...entry.cursor, { from: recursion.top, kind: "loop" as const }]);
  const end = walker.from(
    start,
    routine.body,
    repeatScope(walker, repeat, routine.recursion.node, "recursion"),
  );
  running.delete(routine);
  walker.loopEnd(recursion.top);
  if (recursion.fansOut) repeat.overlapping = span(recursion.firstIssue, timeline.issues.length);
  return (
    end && { ...deferrable(entry, end), cursor: end.cursor.filter((exit) => exit.from !== recursion.top) }
  );
}

/** Whether a recursive call is made once per element, so that its levels run side by side. */
function fansOut(inner: Repeat | undefined, recursion: Repeat): boolean {
  for (; inner && inner !== recursion; inner = inner.parent) if (inner.op?.style === "callback") return true;
  return false;
}
