import { Cell, Solver, type HeapObject, type Reach, type Value } from "./solver";

/** Slots that no script can name, and that reading a whole object leaves out. */
export const SLOT = {
  /** What was stored under a computed key, and so may be under any. */
  any: "\0any",
  all: "\0all",
  keys: "\0keys",
  deep: "\0deep",
  entry: "\0entry",
  value: "\0value",
  error: "\0error",
  sent: "\0sent",
};

/** A property name, or undefined when it is computed. */
export type Key = string | undefined;

const isContent = (name: string) => name === SLOT.any || !name.startsWith("\0");

/** The language's operations on values, as constraints. */
export class Heap extends Solver {
  /** The values that a condition may drop or replace. */
  readonly optional: Cell[] = [];

  mayDrop(value: Value): Value {
    if (value) this.optional.push(value);
    return value;
  }

  holding(object: HeapObject): Cell {
    const cell = new Cell();
    cell.objects = [object];
    return cell;
  }

  list(elements: Value, length?: HeapObject["length"]): Cell {
    const list: HeapObject = { kind: "list", length };
    if (elements) this.flow(elements, this.field(list, SLOT.any));
    return this.holding(list);
  }

  record(fields: Record<string, Value>): Cell {
    const record: HeapObject = { kind: "plain" };
    for (const name in fields) this.flow(fields[name], this.field(record, name));
    return this.holding(record);
  }

  /** A new value of unknown shape, made from `parts`. */
  opaque(parts: Value[] = []): Cell {
    const cell = this.holding({ kind: "opaque" });
    for (const part of parts) this.taintDeeply(part, cell);
    return cell;
  }

  union(...values: Value[]): Value {
    const present = values.filter(Boolean);
    if (present.length < 2) return present[0];
    const cell = new Cell();
    for (const value of present) this.flow(value, cell);
    return cell;
  }

  /** `value`, as chosen by `choosers`, which are not part of it. */
  chosenBy(value: Value, choosers: Value[]): Value {
    if (choosers.length > 0) this.mayDrop(value);
    if (!choosers.some(Boolean)) return value;
    const cell = new Cell();
    this.flow(value, cell);
    for (const chooser of choosers) this.taint(chooser, cell, "deciding");
    return cell;
  }

  /** A primitive computed from `parts`; if `deeply`, from everything inside them too. */
  derive(parts: Value[], deeply = true): Value {
    if (!parts.some(Boolean)) return undefined;
    const cell = new Cell();
    for (const part of parts) {
      if (deeply) this.taintDeeply(part, cell);
      else this.taint(part, cell);
    }
    return cell;
  }

  /** A primitive that `parts` decide, but that holds none of them, such as a comparison. */
  verdict(parts: Value[]): Value {
    return this.chosenBy(undefined, parts);
  }

  field(object: HeapObject, name: string): Cell {
    let cell = object.fields?.get(name);
    if (cell) return cell;
    (object.fields ??= new Map<string, Cell>()).set(name, (cell = new Cell()));
    if (isContent(name)) for (const notify of object.fieldWatchers ?? []) notify(name, cell);
    if (name === SLOT.all) this.eachField(object, (_, field) => this.flow(field, cell));
    if (name === SLOT.any && object.kind === "opaque") this.add(cell, object);
    if (name === SLOT.deep) {
      this.taintDeeply(this.field(object, SLOT.all), cell);
      this.taintDeeply(this.field(object, SLOT.keys), cell);
    }
    if (name === SLOT.entry) {
      this.flow(this.record({ 0: this.field(object, SLOT.keys), 1: this.field(object, SLOT.all) }), cell);
    }
    return cell;
  }

  load(from: Value, key: Key): Value {
    return this.gather(from, (object, result) => {
      // Which item of a list an index gives is a guess too, unless the list was written out.
      this.flow(this.field(object, key ?? SLOT.all), result, key === undefined ? "maybe" : "exactly");
      if (key !== undefined && isContent(key)) this.flow(this.field(object, SLOT.any), result, "maybe");
    });
  }

  store(into: Value, key: Key, value: Value, reach?: Reach): void {
    this.watch(into, (object) => {
      // Any write may change a list's length.
      object.length = undefined;
      if (value) this.flow(value, this.field(object, key ?? SLOT.any), reach);
    });
  }

  /** What iterating gives; with `SLOT.all`, a map's values rather than its entries. */
  elements(of: Value, mapSlot = SLOT.entry): Value {
    return this.gather(of, (object, result) =>
      this.flow(this.field(object, object.kind === "map" ? mapSlot : SLOT.all), result),
    );
  }

  /** Copies each field under its own name, as a spread does. */
  copyFields(from: Value, to: HeapObject, convert = (field: Cell, _name: string): Value => field): void {
    this.taint(from, this.field(to, SLOT.any));
    this.watch(from, (object) => {
      this.flow(this.field(object, SLOT.keys), this.field(to, SLOT.keys));
      this.eachField(object, (name, field) => this.flow(convert(field, name), this.field(to, name)));
    });
  }

  /** What `await` gives. A promise's value slot only ever takes values that came through here. */
  awaited(value: Value, thrown: Cell): Value {
    return this.gather(value, (object, result) => {
      if (object.kind !== "promise") return this.add(result, object);
      this.flow(this.field(object, SLOT.value), result);
      this.flow(this.field(object, SLOT.error), thrown);
    });
  }

  fulfil(promise: HeapObject, value: Value): void {
    this.flow(this.awaited(value, this.field(promise, SLOT.error)), this.field(promise, SLOT.value));
  }

  protected override mingle(a: HeapObject, b: HeapObject): void {
    for (const [from, to] of [
      [a, b],
      [b, a],
    ] as const) {
      from.length = undefined;
      this.eachField(from, (name, field) => this.flow(field, this.field(to, name)));
      for (const slot of [SLOT.keys, SLOT.deep]) this.flow(this.field(from, slot), this.field(to, slot));
    }
  }

  private taintDeeply(from: Value, to: Cell): void {
    this.taint(from, to);
    this.watch(from, (object) => this.taint(this.field(object, SLOT.deep), to));
  }

  /** A part of a labelled value keeps the label. */
  gather(from: Value, collect: (object: HeapObject, result: Cell) => void): Value {
    if (!from) return undefined;
    const result = new Cell();
    this.taint(from, result);
    this.watch(from, (object) => collect(object, result));
    return result;
  }

  private eachField(object: HeapObject, notify: (name: string, field: Cell) => void): void {
    if (object.kind === "opaque") this.field(object, SLOT.any);
    const existing = [...(object.fields ?? [])];
    (object.fieldWatchers ??= []).push(notify);
    for (const [name, field] of existing) if (isContent(name)) notify(name, field);
  }
}
