import type { Heap } from "./heap";
import { Cell, type Value } from "./solver";

/** What a function's variables hold at one point of its body. Undefined where no path leads. */
type State = Map<Variable, Value> | undefined;

/** Where in its owner's body a function was made. It sees what was held then, and each write from `since` on. */
export interface Sight {
  state: State;
  since: number;
}

/** A variable that is not a constant. */
export class Variable {
  /** The writes in its own function, in order. `onward` holds one's value and those of all after it. */
  readonly writes: { at: number; onward: Cell }[] = [];
  lastOverwrite = -1;
  /** What other functions, and `finally` blocks, write. Any read may see it. */
  readonly stray = new Cell();
  /** Whether such a write replaces the value, so that no read surely sees any one write. */
  readonly doubt = { isRaised: false };
}

/**
 * Follows one function's variables through its body, so that a read sees only the writes that can reach it.
 * Otherwise `text = await second.ask(text)` would hand the first answer on to whoever reads `text` next.
 */
export class Variables {
  private state: State = new Map();
  /** A state that was put aside is copied before the next write. */
  private isShared = false;
  private clock = 0;
  /** When each open loop began, outermost first. */
  private readonly loops: number[] = [];
  private readonly jumps = new Map<unknown, State[]>();
  /** For each open `try`: what has been written in it. */
  private readonly attempts: [Variable, Value][][] = [];
  private finalizers = 0;

  constructor(private readonly heap: Heap) {}

  read(variable: Variable): Cell {
    return this.seen(variable, this.state?.get(variable));
  }

  /** Only once this function's body is done, which it is before any function made in it is entered. */
  readFrom({ state, since }: Sight, variable: Variable): Cell {
    const cell = this.seen(variable, state?.get(variable));
    this.heap.flow(variable.writes.find(({ at }) => at >= since)?.onward, cell);
    const isFirstValue = variable.writes.length < 2 && !state?.get(variable);
    if (variable.lastOverwrite >= since && !isFirstValue) cell.doubt = { isRaised: true };
    return cell;
  }

  private seen({ stray, doubt }: Variable, held: Value): Cell {
    const cell = new Cell();
    cell.doubt = doubt;
    this.heap.flow(held, cell);
    this.heap.flow(stray, cell);
    return cell;
  }

  write(variable: Variable, value: Value, overwrites: boolean): void {
    if (this.finalizers > 0) this.writeStray(variable, value, overwrites);
    const at = this.clock++;
    if (overwrites) variable.lastOverwrite = at;
    if (value) {
      const onward = new Cell();
      this.heap.flow(value, onward);
      const previous = variable.writes.at(-1);
      if (previous) this.heap.flow(onward, previous.onward);
      variable.writes.push({ at, onward });
    }
    for (const written of this.attempts) written.push([variable, value]);
    if (this.isShared || !this.state) this.state = new Map(this.state);
    this.isShared = false;
    this.state.set(variable, value);
  }

  writeStray(variable: Variable, value: Value, overwrites: boolean): void {
    this.heap.flow(value, variable.stray);
    variable.doubt.isRaised ||= overwrites;
  }

  sight(isHoisted: boolean): Sight {
    return isHoisted
      ? { state: undefined, since: 0 }
      : { state: this.save(), since: this.loops[0] ?? this.clock };
  }

  save(): State {
    this.isShared = true;
    return this.state;
  }

  /** Goes on from wherever any of `states` was saved. */
  resume(...states: State[]): void {
    const [first, ...others] = new Set(states.filter((state) => state !== undefined));
    this.isShared = true;
    this.state = others.length === 0 ? first : new Map(first);
    for (const other of others) {
      this.heap.budget.spend(other.size >> 3);
      for (const [variable, value] of other) this.add(variable, value);
    }
  }

  private add(variable: Variable, value: Value): void {
    const held = this.state!.get(variable);
    if (held !== value || !value) this.state!.set(variable, this.heap.union(held, value));
  }

  /** Leaves for the end of `target`, or with none, for a handler or the caller. */
  jump(target?: unknown): void {
    if (target) this.jumps.set(target, [...(this.jumps.get(target) ?? []), this.save()]);
    this.state = undefined;
  }

  land(target: unknown): void {
    const arrivals = this.jumps.get(target);
    if (arrivals) this.resume(this.save(), ...arrivals);
    this.jumps.delete(target);
  }

  /** `round` goes once round a loop, and gives the states in which the loop may end other than by a jump. */
  loop(round: () => State[]): void {
    const heads = new Map<Variable, Cell>();
    for (const [variable, value] of this.state ?? []) {
      heads.set(variable, new Cell());
      this.heap.flow(value, heads.get(variable)!);
    }
    if (heads.size > 0) this.resume(new Map(heads));
    this.loops.push(this.clock);
    const exits = round();
    this.loops.pop();
    for (const [variable, head] of heads) this.heap.flow(this.state?.get(variable), head);
    this.resume(...exits);
  }

  /** Runs `build`, and gives the state in which a throw from anywhere in it may arrive. */
  attempt(build: () => void): State {
    const entry = this.save();
    const written: [Variable, Value][] = [];
    this.attempts.push(written);
    build();
    this.attempts.pop();
    if (written.length === 0) return entry;
    const end = this.save();
    this.state = new Map(entry);
    for (const [variable, value] of written) this.add(variable, value);
    const thrown = this.state;
    this.state = end;
    return thrown;
  }

  /** A `finally` is passed on the way to many places, so its writes may show anywhere. */
  finalize(entry: State, build: () => void): void {
    const end = this.save();
    this.resume(entry);
    this.finalizers++;
    build();
    this.finalizers--;
    this.resume(end);
  }
}
