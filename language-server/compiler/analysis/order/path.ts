import type { ControlEdgeKind } from "../../../../extension/protocol/graphs";
import { both, either, EVERYTHING, type Mask } from "../../graphs/masks";
import type { Cell } from "../values/solver";
import { eitherWay } from "./conditions";
import type { Strand } from "./timeline";

/** A control-flow edge whose start is known. It ends at the next node that the walk meets. */
export interface Exit {
  /** A node; or, below zero, the top of a loop, which collects the first nodes of a round. */
  from: number;
  kind: ControlEdgeKind;
  via?: string;
  choice?: unknown;
  /** The strands begun since `from`. */
  forks?: Strand[];
}

/** What has happened on the way to a point in the script. The masks are sets of occurrences. */
export interface Path {
  /** May have begun, here or on a strand beside this one. The rest are on other branches. */
  started: Mask;
  /** May have been issued before this point. */
  issued: Mask;
  /** Was issued before this point, if it ran at all. */
  ahead: Mask;
  /** May have been waited for. */
  settled: Mask;
  /** Was waited for, if it ran at all. */
  sure: Mask;
  /** The subagents that may have been made, by their own numbering. */
  hired: Mask;
  /**
   * The milestones that every way to this point has passed. A milestone is a step being issued, or a strand
   * starting.
   */
  passed: Mask;
  /**
   * The conditions of the early exits just passed, such as `if (bad) return`. They decide whether what
   * follows runs.
   */
  gates: Cell[];
  /** The strands not joined yet. */
  open: Strand[];
  cursor: Exit[];
}

/** A copy of `path` at another cursor. Spelt out, since a spread of paths from many places is far slower. */
export function movedTo(path: Path, cursor: Exit[]): Path {
  const { started, issued, ahead, settled, sure, hired, passed, gates, open } = path;
  return { started, issued, ahead, settled, sure, hired, passed, gates, open, cursor };
}

export function changed(path: Path, changes: Partial<Path>): Path {
  return Object.assign(movedTo(path, path.cursor), changes);
}

export function unite<T>(lists: T[][]): T[] {
  return lists.every((list) => list === lists[0]) ? lists[0]! : [...new Set(lists.flat())];
}

/** Keeps one exit of each kind from each node. */
export function uniteCursors(cursors: Exit[][]): Exit[] {
  const united = new Map<string, Exit>();
  for (const cursor of cursors) {
    for (const exit of cursor) {
      const key = exit.kind + exit.from;
      const known = united.get(key);
      united.set(key, known && known !== exit ? { ...known, ...eitherWay(known, exit) } : exit);
    }
  }
  return [...united.values()];
}

/** Where alternatives meet. Undefined stands for a point that nothing reaches. */
export function merge(alternatives: (Path | undefined)[]): Path | undefined {
  const paths = alternatives.filter((path) => path !== undefined);
  if (paths.length < 2) return paths[0];
  let [started, issued, settled, doubtful, late, hired] = [0n, 0n, 0n, 0n, 0n, 0n];
  for (const path of paths) {
    started = either(started, path.started);
    issued = either(issued, path.issued);
    settled = either(settled, path.settled);
    hired = either(hired, path.hired);
    if (path.ahead !== path.started) late |= path.started & ~path.ahead;
    if (path.sure !== path.started) doubtful |= path.started & ~path.sure;
  }
  return {
    started,
    issued,
    ahead: issued & ~late,
    settled,
    sure: settled & ~doubtful,
    hired,
    passed: paths.reduce((mask, path) => both(mask, path.passed), EVERYTHING),
    gates: unite(paths.map((path) => path.gates)),
    open: unite(paths.map((path) => path.open)),
    cursor: uniteCursors(paths.map((path) => path.cursor)),
  };
}

/** `path`, having waited for what `other` had. */
export function after(path: Path, other: Path, surely: boolean): Path {
  return changed(path, {
    issued: path.issued | (other.issued & path.started),
    ahead: surely ? path.ahead | (other.ahead & path.started) : path.ahead,
    settled: path.settled | (other.settled & path.started),
    sure: surely ? path.sure | (other.sure & path.started) : path.sure,
  });
}

/** A condition still holds further on. The name of a loop that was left does not. */
function conditionOn({ kind, via }: Exit, next: ControlEdgeKind): string | undefined {
  return (kind === "branch" || kind === "jump") && next !== "join" && next !== "may-throw" ? via : undefined;
}

/** Gives the exits another kind of edge. Those of a throw keep theirs, whatever they pass through. */
export function retag(cursor: Exit[], kind: ControlEdgeKind, via?: string, choice?: unknown): Exit[] {
  return cursor.map((exit) =>
    exit.kind === "throw" || exit.kind === "may-throw"
      ? exit
      : {
          from: exit.from,
          kind,
          via: via ?? conditionOn(exit, kind),
          choice: via ? choice : exit.choice,
          forks: exit.forks,
        },
  );
}
