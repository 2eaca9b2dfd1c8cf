import { t } from "@vscode/l10n";
import type { Json, JsonObject } from "../base/json";
import type { ArgSpec, ScriptHeader } from "./script";

export interface ArgProblem {
  name: string;
  message: string;
}

export interface ResolvedArgs {
  args: JsonObject;
  problems: ArgProblem[];
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

export function fitsArgType(value: Json, type: ArgSpec["type"]): boolean {
  return type === "json" || (type === "number" ? Number.isFinite(value) : typeof value === type);
}

/** Checks args against the header and fills in its defaults, listing every problem. */
export function resolveArgs(header: ScriptHeader | undefined, given: JsonObject): ResolvedArgs {
  const specs = new Map(Object.entries(header?.args ?? {}));
  const undeclared = (name: string) =>
    specs.size > 0
      ? t('"{0}" is not an argument of this workflow; it takes {1}.', name, [...specs.keys()].join(", "))
      : t('"{0}" is not an argument of this workflow; its header declares none.', name);
  const problems = Object.keys(given)
    .filter((name) => !specs.has(name))
    .map((name) => ({ name, message: undeclared(name) }));
  const args: [string, Json][] = [];
  for (const [name, spec] of specs) {
    const value = Object.hasOwn(given, name) ? given[name] : spec.default;
    if (value === undefined) {
      if (spec.required) problems.push({ name, message: t('"{0}" is required ({1}).', name, spec.type) });
    } else if (fitsArgType(value, spec.type)) args.push([name, value]);
    else
      problems.push({
        name,
        message: t('"{0}" must be a {1}, not {2}.', name, spec.type, JSON.stringify(value)),
      });
  }
  return { args: Object.fromEntries(args), problems };
}

/** The same for args typed as text, each read by its declared type. They override the `carried` ones. */
export function parseArgs(
  header: ScriptHeader | undefined,
  texts: Record<string, string>,
  carried: JsonObject = {},
): ResolvedArgs {
  const unreadable: ArgProblem[] = [];
  const read = (name: string, text: string): Json => {
    const type = header?.args[name]?.type ?? "string";
    // People write ".5" and "+2", which JSON does not allow.
    if (type === "number" && DECIMAL.test(text.trim())) return Number(text);
    try {
      return type === "string" ? text : (JSON.parse(text) as Json);
    } catch {
      if (type === "json") unreadable.push({ name, message: t('"{0}" must be JSON, not {1}.', name, text) });
      return text;
    }
  };
  const given = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, read(name, text)]));
  const { args, problems } = resolveArgs(header, { ...carried, ...given });
  return { args, problems: [...problems, ...unreadable] };
}
