import type { TypedScript } from "../../program";
import type { SiteTable } from "../../sites";
import { Budget } from "../budget";
import { routinesWith, type Op, type Routine } from "../trace";
import { evaluate } from "./expressions";
import { Frame, type Interpreter } from "./frame";
import { Heap } from "./heap";
import { libraryObject } from "./library";
import { QueuedTasks } from "./queues";
import { Cell, type Value } from "./solver";
import { execute } from "./statements";

/** Copies take the most memory, and a call graph that explodes shows in them first. */
const BASE_COPYING = 100_000;
const MAX_COPYING = 400_000;

export interface Interpretation {
  heap: Heap;
  coarse: boolean;
  main: Op[];
  /** The routines that touch timing. The walk steps over the many that only compute. */
  timed: Set<Routine>;
  throwing: Set<Routine>;
  source: Cell;
  returned: Value;
  published: Cell;
}

/** Turns a script into constraints and a trace, and solves for what each value may point to. */
export function interpret(
  script: TypedScript,
  table: SiteTable,
  budget: Budget,
  coarse: boolean,
): Interpretation {
  const heap = new Heap(budget);
  const interpreter: Interpreter = {
    script,
    table,
    heap,
    coarse,
    copying: new Budget(Math.min(BASE_COPYING + script.file.end, MAX_COPYING)),
    routines: [],
    queued: new QueuedTasks(),
    library: heap.holding(libraryObject(heap)),
    source: heap.opaque(),
    published: new Cell(),
    names: new Map(),
    reassigned: new Map(),
    evaluate,
    execute,
  };
  const main = new Frame(interpreter, script.body.parent);
  main.block(main.node, () => main.execute(script.body));
  const returned = heap.derive([main.await(main.returned)]);
  do heap.solveObjects();
  while (interpreter.queued.decide());
  const { source, published, routines } = interpreter;
  for (const { objects } of heap.optional) for (const object of objects) object.optional = true;
  const timed = routinesWith(routines, ["issue", "actor", "join", "phase", "await", "signal"]);
  const throwing = routinesWith(routines, ["throw", "hazard"]);
  return { heap, coarse, main: main.body, timed, throwing, source, returned, published };
}
