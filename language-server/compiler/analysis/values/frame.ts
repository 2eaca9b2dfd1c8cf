import ts from "typescript";
import type { TypedScript } from "../../program";
import type { SiteTable } from "../../sites";
import type { Budget } from "../budget";
import type { Arm, Op, Routine } from "../trace";
import type { Heap } from "./heap";
import type { QueuedTasks } from "./queues";
import { Cell, type Arguments, type CallSite, type HeapObject, type Value } from "./solver";
import { Variable, Variables, type Sight } from "./variables";

/** What all the frames of one pass share. */
export interface Interpreter {
  script: TypedScript;
  table: SiteTable;
  heap: Heap;
  /** Keeps one frame per function, rather than one per chain of calls. */
  coarse: boolean;
  /** Spent on each expression and function that is copied. */
  copying: Budget;
  routines: Routine[];
  queued: QueuedTasks;
  /** Stands for every global of the standard library. */
  library: Cell;
  /** `args` and `run`. */
  source: Cell;
  /** What goes into reports and artifacts. */
  published: Cell;
  names: Map<ts.Node, { symbol: ts.Symbol; owner: ts.Node } | undefined>;
  /** By declaration: the names by which a variable is assigned to, other than where it is declared. */
  reassigned: Map<ts.Node, Set<ts.Node>>;
  evaluate(frame: Frame, node: ts.Expression): Value;
  execute(frame: Frame, node: ts.Statement): void;
}

/** One copy of a function: its variables, and the ops of its body as they are emitted. */
export class Frame implements Routine {
  readonly heap: Heap;
  readonly depth: number;
  readonly body: Op[] = [];
  recursion?: Routine["recursion"];

  readonly parameters: Cell[] = [];
  readonly self = new Cell();
  readonly returned = new Cell();
  /** What a caller gets: for an async function or a generator, not what it returns. */
  result = this.returned;
  /** Where a throw at this point lands. */
  thrown = new Cell();
  /** The conditions around this point, which decide whether a write happens. */
  readonly tests: Value[] = [];
  /** Takes every argument, once the body has named `arguments`. */
  allArguments?: Cell;
  /** For a generator: what it yields into. */
  stream?: HeapObject;
  /** For a class: the one it extends. */
  base?: Value;

  /** It serves calls other than the one that made it. */
  isShared = false;
  readonly variables: Variables;

  private ops = this.body;
  private readonly bindings = new Map<ts.Symbol, Value | Variable>();

  constructor(
    readonly interpreter: Interpreter,
    readonly node: ts.Node,
    readonly outer?: Frame,
    readonly origin?: { site: CallSite; closure: HeapObject; sight: Sight },
  ) {
    this.heap = interpreter.heap;
    this.variables = new Variables(this.heap);
    this.depth = origin ? origin.site.caller.depth + 1 : 0;
    interpreter.routines.push(this);
  }

  evaluate(node: ts.Expression | undefined): Value {
    return node && this.interpreter.evaluate(this, node);
  }

  execute(node: ts.Statement | undefined): void {
    if (node) this.interpreter.execute(this, node);
  }

  emit(op: Op): void {
    this.ops.push(op);
  }

  /** The ops that `build` emits. */
  capture(build: () => unknown, thrown = this.thrown): Op[] {
    const { ops: outerOps, thrown: outerThrown } = this;
    const ops: Op[] = (this.ops = []);
    this.thrown = thrown;
    build();
    this.ops = outerOps;
    this.thrown = outerThrown;
    return ops;
  }

  block(target: ts.Node | undefined, build: () => unknown): void {
    const body = this.capture(build);
    this.variables.land(target);
    if (body.length > 0) this.emit({ kind: "block", target, body });
  }

  choose(test: Value, arms: (Omit<Arm, "body"> & { build?: () => unknown })[]): void {
    this.tests.push(test);
    const { variables } = this;
    const entry = variables.save();
    const ends: (typeof entry)[] = [];
    const built = arms.map(({ condition, prefix, node, fallsThrough, build }, at) => {
      variables.resume(entry, arms[at - 1]?.fallsThrough ? ends.pop() : undefined);
      const body = build ? this.capture(build) : [];
      ends.push(variables.save());
      return { condition, prefix, node, fallsThrough, body };
    });
    variables.resume(...ends);
    this.tests.pop();
    if (built.some((arm) => arm.body.length > 0)) this.emit({ kind: "choice", test, arms: built });
  }

  /** Code that runs only if `condition` holds, or with `negated` only if it does not. */
  when(test: Value, condition: ts.Node, node: ts.Node, build: () => Value, negated = false): Value {
    let result: Value;
    this.choose(test, [
      { condition, node, prefix: negated ? "not " : "", build: () => (result = build()) },
      { condition, node, prefix: negated ? "" : "not " },
    ]);
    return this.heap.mayDrop(result);
  }

  /** `value`, also marked as depending on the conditions around this point. */
  guarded(value: Value): Value {
    return this.heap.chosenBy(value, this.tests);
  }

  await(value: Value): Value {
    if (value) this.emit({ kind: "await", value, of: "promise" });
    return this.heap.awaited(value, this.thrown);
  }

  invoke(node: ts.Node, callee: Value, args: Arguments, self?: Value): Value {
    if (!callee) return undefined;
    const site: CallSite = {
      op: { kind: "call", node, callee, targets: [] },
      caller: this,
      written: args.written,
      result: new Cell(),
      thrown: this.thrown,
      met: new Map(),
    };
    this.emit(site.op);
    this.heap.taint(callee, site.result, "deciding");
    this.heap.watch(callee, (object) => object.call?.(site, self, args));
    return site.result;
  }

  /** The frame whose `this` and `arguments` an arrow function here sees. */
  get home(): Frame {
    return this.outer && ts.isArrowFunction(this.node) ? this.outer.home : this;
  }

  /** Gives a name its value outright, which saves a cell for each constant. */
  define(name: ts.Identifier, value: Value): void {
    const symbol = this.resolve(name)?.symbol;
    if (symbol && !this.bindings.has(symbol)) this.bindings.set(symbol, value);
    else this.assign(name, value);
  }

  assign(name: ts.Identifier, value: Value): void {
    const found = this.resolve(name);
    if (!found) return;
    const { reassigned } = this.interpreter;
    const declaration = found.symbol.valueDeclaration!;
    if ((declaration as ts.NamedDeclaration).name !== name)
      reassigned.set(declaration, (reassigned.get(declaration) ?? new Set()).add(name));
    const owner = this.frameOf(found.owner);
    const binding = owner.binding(found.symbol);
    if (!(binding instanceof Variable)) return binding && this.heap.flow(value, binding);
    if (owner === this) this.variables.write(binding, value, overwrites(name));
    else owner.variables.writeStray(binding, value, overwrites(name));
  }

  read(name: ts.Identifier): Value {
    const found = this.resolve(name);
    if (!found) return this.interpreter.library;
    const owner = this.frameOf(found.owner);
    const binding = owner.binding(found.symbol);
    if (!(binding instanceof Variable)) return binding;
    return owner === this
      ? this.variables.read(binding)
      : owner.variables.readFrom(this.sightOf(owner), binding);
  }

  private sightOf(owner: Frame): Sight {
    return this.outer === owner ? this.origin!.sight : this.outer!.sightOf(owner);
  }

  /** A `var` or a function may be read above its declaration, so it holds all that it is ever given. */
  private binding(symbol: ts.Symbol): Value | Variable {
    if (!this.bindings.has(symbol)) {
      const declaration = ts.findAncestor(symbol.valueDeclaration, (node) => !isPartOfPattern(node))!;
      const isFollowed = ts.isParameter(declaration) || declaration.parent.flags & ts.NodeFlags.Let;
      this.bindings.set(symbol, isFollowed ? new Variable() : new Cell());
    }
    return this.bindings.get(symbol);
  }

  frameOf(owner: ts.Node): Frame {
    return this.node === owner || !this.outer ? this : this.outer.frameOf(owner);
  }

  /** Undefined for a name that the script does not declare. */
  private resolve(name: ts.Identifier) {
    const { names, script } = this.interpreter;
    if (names.has(name)) return names.get(name);
    // Seen from a function's own name, a local of that function would hide it.
    const symbol =
      ts.isFunctionLike(name.parent) && name.parent.name === name
        ? script.checker.getSymbolAtLocation(name)
        : script.checker.resolveName(name.text, name, ts.SymbolFlags.Value, false);
    const declaration = symbol?.valueDeclaration;
    const found =
      symbol && declaration?.getSourceFile() === script.file
        ? { symbol, owner: ts.findAncestor(declaration.parent, ownsVariables)! }
        : undefined;
    names.set(name, found);
    return found;
  }
}

const isPartOfPattern = (node: ts.Node) =>
  ts.isBindingElement(node) || ts.isObjectBindingPattern(node) || ts.isArrayBindingPattern(node);

/** `+=` and `++` keep what was there. */
export function overwrites({ parent }: ts.Node): boolean {
  if (ts.isBinaryExpression(parent)) return parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  return !ts.isPrefixUnaryExpression(parent) && !ts.isPostfixUnaryExpression(parent);
}

// A constructor shares the frame of its class, where the fields are set up.
const ownsVariables = (node: ts.Node) =>
  ts.isClassLike(node) || (ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node));
