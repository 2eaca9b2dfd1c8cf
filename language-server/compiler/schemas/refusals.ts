import ts from "typescript";
import { libraryName } from "../symbols";

export interface Refusal {
  /** Completes "it is …". */
  reason: string;
  advice: string;
  /** A type to write instead. */
  replacement?: string;
}

const BY_FLAGS: [ts.TypeFlags, Refusal][] = [
  [
    ts.TypeFlags.Any,
    { reason: "any", advice: "Give it a type, or use unknown for any JSON.", replacement: "unknown" },
  ],
  [ts.TypeFlags.Never, { reason: "never", advice: "No value fits it; use a type that has one." }],
  [ts.TypeFlags.VoidLike, { reason: "possibly undefined", advice: "Make the member optional, or use null." }],
  [
    ts.TypeFlags.BigIntLike,
    { reason: "a bigint", advice: "Use a number or a string.", replacement: "string" },
  ],
  [ts.TypeFlags.ESSymbolLike, { reason: "a symbol", advice: "Use a string.", replacement: "string" }],
];

const BUILT_INS: [RegExp, Omit<Refusal, "reason">][] = [
  [/^Date$/, { advice: "Use a string, with @format date-time.", replacement: "string" }],
  [/^RegExp$/, { advice: "Use a string.", replacement: "string" }],
  [/Error$/, { advice: "Use its message, a string.", replacement: "string" }],
  [/Map$/, { advice: "Use a Record, or an array of entries." }],
  [/Set$|.Array$|Buffer$|^DataView$/, { advice: "Use an array." }],
];

/** Why a type itself, leaving aside its members, has no JSON form. */
export function refusalOf(checker: ts.TypeChecker, type: ts.Type): Refusal | undefined {
  const byFlags = BY_FLAGS.find(([flags]) => type.flags & flags);
  if (byFlags || !(type.flags & ts.TypeFlags.Object)) return byFlags?.[1];
  if (checker.isArrayLikeType(type)) return undefined;
  if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) {
    return { reason: "a function", advice: "Keep only data in it." };
  }
  const then = type.getProperty("then");
  if (then && checker.getTypeOfSymbol(then).getCallSignatures().length > 0) {
    return { reason: "a promise", advice: "Use the value that it resolves to." };
  }
  const symbol = type.getSymbol();
  if (symbol && symbol.flags & ts.SymbolFlags.Class) {
    return {
      reason: `an instance of the class ${symbol.name}`,
      advice: "Describe the data with an interface.",
    };
  }
  const name = libraryName(symbol);
  if (!name) return undefined;
  const builtIn = BUILT_INS.find(([pattern]) => pattern.test(name));
  return builtIn && { reason: `of type ${name}`, ...builtIn[1] };
}
