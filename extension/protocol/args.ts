import { t } from "@vscode/l10n";
import { isJsonObject, type Json, type JsonObject } from "../base/json";
import { type ArgFault, fitArgs, WHOLE_ARGS } from "./argRules";
import type { ScriptHeader } from "./script";

export interface ArgProblem {
  name: string;
  message: string;
}

export interface ResolvedArgs {
  args: JsonObject;
  problems: ArgProblem[];
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

/** Checks args against the header and fills in its defaults, listing every problem. */
export function resolveArgs(header: ScriptHeader | undefined, given: JsonObject): ResolvedArgs {
  const specs = header?.args ?? {};
  const names = Object.keys(specs).join(", ");
  function messageFor({ name, fault }: ArgFault): string {
    if (fault === "missing") return t('"{0}" is required ({1}).', name, specs[name]!.type);
    if (fault === "mistyped")
      return t('"{0}" must be a {1}, not {2}.', name, specs[name]!.type, JSON.stringify(given[name] ?? null));
    return names
      ? t('"{0}" is not an argument of this workflow; it takes {1}.', name, names)
      : t('"{0}" is not an argument of this workflow; its header declares none.', name);
  }
  const { args, faults } = fitArgs(header, given);
  return { args, problems: faults.map((fault) => ({ name: fault.name, message: messageFor(fault) })) };
}

/** The args that one JSON value stands for. Undefined if the script takes an object, and this is none. */
export function argsOfValue(header: ScriptHeader | undefined, value: Json): JsonObject | undefined {
  return header?.takesAnyValue ? { [WHOLE_ARGS]: value } : isJsonObject(value) ? value : undefined;
}

/** The reverse: the value to give on a command line. */
export function valueOfArgs(header: ScriptHeader | undefined, args: JsonObject): Json {
  return header?.takesAnyValue ? (args[WHOLE_ARGS] ?? null) : args;
}

/** The same for args typed as text, each read by its declared type. They override the `carried` ones. */
export function parseArgs(
  header: ScriptHeader | undefined,
  texts: Record<string, string>,
  carried: JsonObject = {},
): ResolvedArgs {
  const unreadable: ArgProblem[] = [];
  const read = (name: string, text: string): Json => {
    const type = header?.args[name]?.type ?? (header?.takesAnyValue ? "json" : "string");
    // People write ".5" and "+2", which JSON does not allow.
    if (type === "number" && DECIMAL.test(text.trim())) return Number(text);
    try {
      return type === "string" ? text : (JSON.parse(text) as Json);
    } catch {
      if (type === "json" && !header?.takesAnyValue)
        unreadable.push({ name, message: t('"{0}" must be JSON, not {1}.', name, text) });
      return text;
    }
  };
  const given = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, read(name, text)]));
  const whole = carried[WHOLE_ARGS];
  // Names other than the whole value's own are members of it.
  const setsMembers = header?.takesAnyValue && Object.keys(given).some((name) => name !== WHOLE_ARGS);
  const base = !setsMembers ? carried : isJsonObject(whole) ? whole : {};
  const { args, problems } = resolveArgs(header, { ...base, ...given });
  return { args, problems: [...problems, ...unreadable] };
}
