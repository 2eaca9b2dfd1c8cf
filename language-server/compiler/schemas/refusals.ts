import { t } from "@vscode/l10n";
import ts from "typescript";
import { libraryName } from "../symbols";

export interface Refusal {
  /** Completes "it is …". */
  reason: string;
  advice: string;
  /** A type to write instead. */
  replacement?: string;
}

const BY_FLAGS: [ts.TypeFlags, () => Refusal][] = [
  [
    ts.TypeFlags.Any,
    () => ({
      reason: "any",
      advice: t("Give it a type, or use unknown for any JSON."),
      replacement: "unknown",
    }),
  ],
  [ts.TypeFlags.Never, () => ({ reason: "never", advice: t("No value fits it; use a type that has one.") })],
  [
    ts.TypeFlags.VoidLike,
    () => ({ reason: t("possibly undefined"), advice: t("Make the member optional, or use null.") }),
  ],
  [
    ts.TypeFlags.BigIntLike,
    () => ({ reason: t("a bigint"), advice: t("Use a number or a string."), replacement: "string" }),
  ],
  [
    ts.TypeFlags.ESSymbolLike,
    () => ({ reason: t("a symbol"), advice: t("Use a string."), replacement: "string" }),
  ],
];

const BUILT_INS: [RegExp, () => Omit<Refusal, "reason">][] = [
  [/^Date$/, () => ({ advice: t("Use a string, with @format date-time."), replacement: "string" })],
  [/^RegExp$/, () => ({ advice: t("Use a string."), replacement: "string" })],
  [/Error$/, () => ({ advice: t("Use its message, a string."), replacement: "string" })],
  [/Map$/, () => ({ advice: t("Use a Record, or an array of entries.") })],
  [/Set$|.Array$|Buffer$|^DataView$/, () => ({ advice: t("Use an array.") })],
];

/** Why a type itself, leaving aside its members, has no JSON form. */
export function refusalOf(checker: ts.TypeChecker, type: ts.Type): Refusal | undefined {
  const byFlags = BY_FLAGS.find(([flags]) => type.flags & flags);
  if (byFlags || !(type.flags & ts.TypeFlags.Object)) return byFlags?.[1]();
  if (checker.isArrayLikeType(type)) return undefined;
  if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) {
    return { reason: t("a function"), advice: t("Keep only data in it.") };
  }
  const then = type.getProperty("then");
  if (then && checker.getTypeOfSymbol(then).getCallSignatures().length > 0) {
    return { reason: t("a promise"), advice: t("Use the value that it resolves to.") };
  }
  const symbol = type.getSymbol();
  if (symbol && symbol.flags & ts.SymbolFlags.Class) {
    return {
      reason: t("an instance of the class {0}", symbol.name),
      advice: t("Describe the data with an interface."),
    };
  }
  const name = libraryName(symbol);
  if (!name) return undefined;
  const builtIn = BUILT_INS.find(([pattern]) => pattern.test(name));
  return builtIn && { reason: t("of type {0}", name), ...builtIn[1]() };
}
