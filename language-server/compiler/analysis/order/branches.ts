import type ts from "typescript";
import { span } from "../../graphs/masks";
import type { Attempt, Choice } from "../trace";
import type { Value } from "../values/solver";
import { conditionOf } from "./conditions";
import { after, changed, merge, movedTo, retag, type Path } from "./path";
import type { Scope } from "./timeline";
import type { Walker } from "./walker";

function branchScope({ scope, script }: Walker, key: ts.Node, label: string, test: Value): Partial<Scope> {
  return {
    guards: test ? [...scope.guards, test] : scope.guards,
    place: {
      parent: scope.place,
      describe: () => ({ kind: "branch", label, range: script.rangeOf(key) }),
    },
  };
}

export function walkChoice(walker: Walker, { test, arms }: Choice, entry: Path): void {
  walker.construct(entry, () => {
    let fallen: Path | undefined;
    const ends = arms.map((arm) => {
      const label = conditionOf(walker.script, arm);
      const start = movedTo(
        entry,
        retag(entry.cursor, "branch", label, arms.length === 2 ? arms : undefined),
      );
      const end = walker.from(merge([start, fallen]), arm.body, branchScope(walker, arm.node, label, test));
      fallen = arm.fallsThrough ? end : undefined;
      return arm.fallsThrough ? undefined : end;
    });
    const end = merge(ends);
    const leavesEarly = ends.some((path) => !path || path.gates.some((gate) => !entry.gates.includes(gate)));
    return end && test && leavesEarly ? changed(end, { gates: [...end.gates, test] }) : end;
  });
}

export function walkTry(walker: Walker, op: Attempt, entry: Path): void {
  walker.construct(entry, () => {
    if (op.finalizer.length === 0) return attempt(walker, op, entry);
    const { end, arrivals, passedAtThrow } = walker.landing("finally", () => attempt(walker, op, entry));
    const start = merge([end, ...arrivals.map(({ path }) => path)]);
    const nodeCount = walker.timeline.nodes.length;
    const finished = walker.from(
      start && changed(start, { passed: start.passed & passedAtThrow }),
      op.finalizer,
    );
    if (!finished) return undefined;
    walker.mayThrow(passedAtThrow | finished.passed);

    // After the `finally`, each path that entered it continues to its own destination.
    const resumed = (path: Path) => {
      const isSilent = walker.timeline.nodes.length === nodeCount;
      const fresh = finished.started & ~start!.started;
      const own = after(
        changed(path, { started: path.started | fresh, passed: path.passed | finished.passed }),
        finished,
        true,
      );
      return isSilent ? own : changed(own, { cursor: finished.cursor, open: finished.open });
    };
    for (const { path, destination } of arrivals) {
      const onward = resumed(path);
      const kind = typeof destination === "string" ? destination : "jump";
      walker.depart(movedTo(onward, retag(onward.cursor, kind)), destination);
    }
    return end && resumed(end);
  });
}

function attempt(walker: Walker, { body, handler }: Attempt, entry: Path): Path | undefined {
  if (!handler) return walker.from(entry, body);
  const first = walker.timeline.issues.length;
  const { end, arrivals, passedAtThrow } = walker.landing("catch", () => walker.from(entry, body));
  // Any expression can throw, so the handler may follow anything in the body.
  const failed = merge(arrivals.map(({ path }) => path)) ?? {
    ...(end ?? entry),
    cursor: retag((end ?? entry).cursor, "may-throw"),
  };
  const tried = span(first, walker.timeline.issues.length);
  const start = changed(failed, {
    started: failed.started | tried,
    issued: failed.issued | tried,
    passed: failed.passed & passedAtThrow,
    // What the body issues and awaits in one go is not in flight when something else throws.
    sure: failed.sure | (tried & ~failed.started & (end?.sure ?? 0n)),
  });
  const scope = branchScope(walker, handler.node, "catch", handler.error);
  return merge([end, walker.from(end ? after(start, end, false) : start, handler.body, scope)]);
}
