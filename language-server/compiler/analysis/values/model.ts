import type ts from "typescript";
import type { Frame } from "./frame";
import type { Heap } from "./heap";
import type { Value } from "./solver";

export interface LibraryCall {
  frame: Frame;
  heap: Heap;
  node: ts.CallExpression | ts.NewExpression;
  self: Value;
  /** By position. A spread fills every position from its own on. */
  args: Value[];
}

/** How a function of the standard library moves values, and when it calls back. */
export type Model = (call: LibraryCall) => Value;

/** Keys are lists of names, separated by spaces. */
export function models(table: Record<string, Model>): [string, Model][] {
  return Object.entries(table).flatMap(([names, model]) =>
    names.split(" ").map((name): [string, Model] => [name, model]),
  );
}
