// Which args fit a header. It has no words, so that the sandbox can apply it to a called workflow too.
import type { Json, JsonObject } from "../base/json";
import type { ArgSpec, ScriptHeader } from "./script";

/** A script that takes any value has it as its one arg, by this name. */
export const WHOLE_ARGS = "args";

export interface ArgFault {
  name: string;
  fault: "undeclared" | "missing" | "mistyped";
}

export function fitsArgType(value: Json, type: ArgSpec["type"]): boolean {
  return type === "json" || (type === "number" ? Number.isFinite(value) : typeof value === type);
}

/** Fills in the header's defaults, and lists every fault. */
export function fitArgs(header: ScriptHeader | undefined, given: JsonObject) {
  const specs = new Map(Object.entries(header?.args ?? {}));
  const undeclared = Object.keys(given).filter((name) => !specs.has(name));
  if (header?.takesAnyValue) {
    const isWrapped = Object.keys(given).every((name) => name === WHOLE_ARGS);
    return { args: isWrapped ? given : { [WHOLE_ARGS]: given }, faults: [] };
  }
  const faults = undeclared.map((name): ArgFault => ({ name, fault: "undeclared" }));
  const args: [string, Json][] = [];
  for (const [name, spec] of specs) {
    const value = Object.hasOwn(given, name) ? given[name] : spec.default;
    if (value === undefined) {
      if (spec.required) faults.push({ name, fault: "missing" });
    } else if (fitsArgType(value, spec.type)) args.push([name, value]);
    else faults.push({ name, fault: "mistyped" });
  }
  return { args: Object.fromEntries(args), faults };
}
