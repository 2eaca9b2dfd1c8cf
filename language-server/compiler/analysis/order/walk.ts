import { UNPHASED } from "../../graphs/core";
import { bit, members } from "../../graphs/masks";
import type { TypedScript } from "../../program";
import type { SiteTable } from "../../sites";
import { OverBudget } from "../budget";
import { nameOf, namesOf } from "../texts/names";
import type { Issue, Op } from "../trace";
import type { Interpretation } from "../values/interpret";
import { walkChoice, walkTry } from "./branches";
import { walkCall, walkLoop } from "./loops";
import { changed, movedTo, retag, uniteCursors, type Exit, type Path } from "./path";
import { walkAwait, walkSignal, walkSpawn } from "./strands";
import type { Timeline } from "./timeline";
import { Walker } from "./walker";

/** Each step keeps a bit for every earlier one, so memory grows with the square of their number. */
const MAX_OCCURRENCES = 10_000;

export function phaseIdsOf(table: SiteTable): Map<string, string> {
  const names = new Set(table.phases.map(({ name }) => name));
  return new Map([...names].map((name, index) => [name, `phase#${index + 1}`]));
}

/** Follows the trace in evaluation order, noting what is issued and what is waited for. */
export function walkInTime(
  script: TypedScript,
  table: SiteTable,
  { heap, timed, throwing, main }: Interpretation,
): Timeline {
  const walker = new Walker(script, heap.budget, timed, throwing, phaseIdsOf(table), visit);
  const cursor = walker.node([], { id: "entry", kind: "entry", label: "start" });
  const nothing = { started: 0n, issued: 0n, ahead: 0n, settled: 0n, sure: 0n, hired: 0n, passed: 0n };
  const end = walker.from({ ...nothing, gates: [], open: [], cursor }, main);
  walker.timeline.passed = end?.passed ?? 0n;
  walker.node(end?.cursor ?? [], { id: "sink", kind: "sink", label: "result", before: end });
  if (walker.aborts.length > 0)
    walker.node(uniteCursors([walker.aborts]), { id: "abort", kind: "abort", label: "error" });
  for (const { heads, back, end } of walker.loops) {
    heap.budget.spend(10 * heads.length * back.length);
    for (const { exit: onward, to } of heads) {
      // From the top of a loop, a way may lead out of it before any step. That is no next round.
      const kind = onward.kind === "loop" ? "exit" : onward.kind;
      for (const exit of back)
        walker.timeline.edges.push({
          exit: to < end ? exit : { from: exit.from, kind, via: onward.via },
          to,
        });
    }
  }
  return walker.timeline;
}

function visit(walker: Walker, op: Op, path: Path): void {
  const { timeline, scope } = walker;
  switch (op.kind) {
    case "issue":
      return issue(walker, op, path);
    case "phase":
      return mark(walker, op, path);
    case "actor": {
      const index = timeline.actors.size;
      if (index >= MAX_OCCURRENCES) throw new OverBudget();
      const [written] = op.site.call.arguments;
      const name = nameOf(walker.script, written, op.frame);
      const names = namesOf(written, op.frame, name);
      timeline.actors.set(op.actor, { op, scope, before: path, index, name, names });
      return void (walker.path = changed(path, { hired: path.hired | bit(index) }));
    }
    case "join":
      if (timeline.joins.push(op) > MAX_OCCURRENCES) throw new OverBudget();
      return;
    case "write":
      if (path.started === path.sure) timeline.quietWrites.push({ cell: op.cell, strand: scope.strand });
      return;
    case "await":
      return walkAwait(walker, op, path);
    case "spawn":
      return walkSpawn(walker, op, path);
    case "signal":
      return walkSignal(walker, op, path);
    case "call":
      return walkCall(walker, op, path);
    case "choice":
      return walkChoice(walker, op, path);
    case "loop":
      return walkLoop(walker, op, path);
    case "try":
      return walkTry(walker, op, path);
    case "block": {
      const { target, body, workflow } = op;
      if (workflow) {
        const describe = () => ({
          kind: "workflow" as const,
          label: workflow.name,
          range: walker.script.rangeOf(workflow.node),
        });
        return void walker.from(path, body, { place: { parent: scope.place, describe } });
      }
      if (!target) return void walker.from(path, body);
      return walker.construct(path, () => walker.block(target, path, body), true);
    }
    case "jump": {
      // A helper's `return` skips nothing that its caller does.
      const isPlain = op.via === "return" && op.target !== walker.script.body.parent;
      const named = (exit: Exit) => (exit.kind === "jump" ? { ...exit, via: exit.via ?? op.via } : exit);
      walker.depart(isPlain ? path : movedTo(path, retag(path.cursor, "jump").map(named)), op.target);
      return void (walker.path = undefined);
    }
    case "hazard":
      return walker.mayThrow(path.passed);
    case "throw":
      walker.depart(
        movedTo(
          path,
          path.cursor.map((exit) => ({
            ...exit,
            kind: "throw",
            via: exit.kind === "branch" ? exit.via : undefined,
          })),
        ),
        "throw",
      );
      return void (walker.path = undefined);
  }
}

function issue(walker: Walker, op: Issue, before: Path): void {
  const { timeline, scope } = walker;
  const [region, milestone] = [timeline.regionOf(scope.place), timeline.count("milestone")];
  const occurrence = timeline.issues.push({ op, scope, before, region, milestone }) - 1;
  if (occurrence >= MAX_OCCURRENCES) throw new OverBudget();
  if (scope.phase === UNPHASED.id) timeline.phases.set(UNPHASED.id, UNPHASED.name);

  const siteId = op.site.id;
  const copy = timeline.count(siteId);
  const id = copy > 1 ? `${siteId}@${copy}` : siteId;
  const cursor = walker.node(before.cursor, {
    id,
    kind: "issue",
    siteId,
    phase: scope.phase,
    occurrence,
    before,
  });
  const self = bit(occurrence);
  walker.path = changed(before, {
    started: before.started | self,
    issued: before.issued | self,
    ahead: before.ahead | self,
    passed: before.passed | bit(milestone),
    cursor,
  });

  const done = changed(walker.path, { settled: before.settled | self, sure: before.sure | self });
  const failed = movedTo(done, retag(cursor, "may-throw"));
  walker.outcomes.set(op.promise, { done, failures: [{ path: failed, destination: "may-throw" }] });
}

function mark(walker: Walker, op: Extract<Op, { kind: "phase" }>, before: Path): void {
  const { timeline, script } = walker;
  const { phaseIds } = walker;
  // A title may come from a helper's argument, which no marker spells.
  if (!op.holeId && !phaseIds.has(op.name)) phaseIds.set(op.name, `phase#${phaseIds.size + 1}`);
  const phase = op.holeId ?? phaseIds.get(op.name)!;
  walker.scope = { ...walker.scope, phase };
  timeline.phases.set(phase, op.name);
  timeline.marks.push({ op, scope: walker.scope, before });
  const inFlight = members(before.started & ~before.settled).map(
    (index) => timeline.issues[index]!.scope.phase,
  );
  walker.budget.spend(inFlight.length);
  const alongside = [...new Set(inFlight)].filter((other) => other !== phase);
  const cursor = walker.node(before.cursor, {
    id: `mark#${timeline.count("mark")}`,
    kind: "mark",
    label: op.name,
    phase,
    range: script.rangeOf(op.call),
    before,
    ...(alongside.length > 0 && { alongside }),
  });
  walker.path = movedTo(before, cursor);
}
