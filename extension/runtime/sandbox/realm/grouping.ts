import { groupBy } from "../../../base/groupBy";

type KeyOf = (item: unknown, index: number) => unknown;

function mapGroups(items: Iterable<unknown>, keyOf: KeyOf) {
  let index = 0;
  return groupBy(items, (item) => keyOf(item, index++));
}

function objectGroups(items: Iterable<unknown>, keyOf: KeyOf): unknown {
  const asName = (key: unknown) => (typeof key === "symbol" ? key : String(key));
  const groups = mapGroups(items, (item, index) => asName(keyOf(item, index)));
  return Object.setPrototypeOf(Object.fromEntries(groups), null);
}

/** Untyped scripts use these to sort out findings. On Node 20 they would fail only after the asks were paid for. */
export function provideGrouping(): void {
  const asBuiltIn = { writable: true, configurable: true };
  Object.defineProperty(Map, "groupBy", { ...asBuiltIn, value: mapGroups });
  Object.defineProperty(Object, "groupBy", { ...asBuiltIn, value: objectGroups });
}
