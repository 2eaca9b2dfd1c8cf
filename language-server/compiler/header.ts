import { t } from "@vscode/l10n";
import { type Document, isMap, isNode, isScalar, parseDocument, visit } from "yaml";
import { fitsArgType } from "../../extension/protocol/argRules";
import { isJsonObject, type Json } from "../../extension/base/json";
import type { ArgSpec, ScriptHeader } from "../../extension/protocol/script";
import { Code } from "./codes";
import { isOneOf } from "./facade/members";
import type { Findings } from "./findings";
import { quotingEdit } from "./headerEdits";
import type { ScriptText } from "./text";

export const HEADER_KEYS = ["description", "whenToUse", "args"];
export const ARG_KEYS = ["type", "description", "required", "default", "advanced"];
export const ARG_TYPES = ["string", "number", "boolean", "json"] as const;
const OPENING = "/* zcode-workflow";

/** Reports a problem at the key that a path leads to. */
type Complain = (code: number, path: string[], message: string) => void;

export function readHeader(text: ScriptText, findings: Findings): ScriptHeader | undefined {
  if (!text.header) return undefined;
  const { start, yamlStart, yaml } = text.header;
  const opening: [number, number] = [start, start + OPENING.length];
  if (yaml === undefined) {
    findings.add(
      Code.unclosedHeader,
      opening,
      t("The header never ends. Close it with */ on a line of its own."),
    );
    return undefined;
  }

  const document = parseDocument(withPlainSpaces(yaml), { prettyErrors: false, logLevel: "error" });
  const inFile = (from: number, to: number): [number, number] => [yamlStart + from, yamlStart + to];
  const invalid = (place: [number, number], reason: string) => {
    findings.add(
      Code.headerSyntax,
      place,
      t(
        'The header is not valid YAML: {0}. Quote any value that holds ": " or starts with a symbol.',
        reason,
      ),
      quotingFix(text, place[0], findings),
    );
    return undefined;
  };
  const [error] = document.errors;
  if (error) return invalid(inFile(...error.pos), error.message);
  const alias = badAlias(document);
  if (alias) return invalid(inFile(alias[0], alias[1]), t("a value that starts with * refers to an anchor"));
  let value: Json;
  try {
    // Too many aliases, which could fill the memory, are refused here.
    value = JSON.parse(JSON.stringify(document.toJS() ?? {})) as Json;
  } catch (cause) {
    return invalid(opening, (cause as Error).message.split("\n")[0]!);
  }

  return toHeader(value, (code, path, message) => {
    const owner = path.length > 0 ? document.getIn(path.slice(0, -1), true) : undefined;
    const pairs = isMap(owner) ? owner.items : [];
    const key = pairs.find((pair) => isScalar(pair.key) && String(pair.key.value) === path.at(-1))?.key;
    findings.add(code, isNode(key) && key.range ? inFile(key.range[0], key.range[1]) : opening, message);
  });
}

function quotingFix(text: ScriptText, offset: number, findings: Findings) {
  const edit = quotingEdit(text, offset);
  return edit && findings.fix(t("Put the value in quotes"), edit);
}

/** Where an alias has no anchor, as a glob such as `*.ts` has not, or is inside its own. */
function badAlias(document: Document): [number, number, number] | undefined {
  let place: [number, number, number] | undefined;
  visit(document, {
    Alias(_key, alias, ancestors) {
      const anchor = alias.resolve(document);
      if (anchor && !ancestors.includes(anchor)) return undefined;
      place = alias.range ?? undefined;
      return visit.BREAK;
    },
  });
  return place;
}

/**
 * YAML lays out with spaces alone. No-break spaces, which come with text copied from a page, mean the same,
 * and so do tabs where they are the only indentation.
 */
function withPlainSpaces(written: string): string {
  const yaml = written.replace(/^[ \u00a0]*(?:[\w-]+:[ \u00a0]+)?/gm, (lead) =>
    lead.replaceAll("\u00a0", " "),
  );
  return /^ +\S/m.test(yaml) ? yaml : yaml.replace(/^\t+/gm, (tabs) => " ".repeat(tabs.length));
}

function toHeader(value: Json, complain: Complain): ScriptHeader | undefined {
  const fields = fieldsOf(value, [], HEADER_KEYS, complain, "description: What this workflow does");
  if (!fields) return undefined;
  const description = fields.text("description");
  if (!fields.values.description) {
    complain(Code.headerAdvice, [], t("Add a description to the header; lists of workflows show it."));
  }
  const whenToUse = fields.text("whenToUse");
  const declared = fieldsOf(
    fields.values.args ?? {},
    ["args"],
    undefined,
    complain,
    "base: { type: string }",
  );
  const args = Object.entries(declared?.values ?? {}).flatMap(([name, spec]) => {
    const arg = toArg(spec, ["args", name], complain);
    return arg ? [[name, arg] as const] : [];
  });
  return {
    ...(description && { description }),
    ...(whenToUse && { whenToUse }),
    args: Object.fromEntries(args),
  };
}

function toArg(value: Json, path: string[], complain: Complain): ArgSpec | undefined {
  const fields = fieldsOf(value, path, ARG_KEYS, complain, "type: string");
  if (!fields) return undefined;
  const { type, required, advanced, default: fallback } = fields.values;
  const refuse = (key: string, message: string) => {
    complain(Code.headerValue, key in fields.values ? [...path, key] : path, `"${path[1]}": ${message}`);
    return undefined;
  };
  if (typeof type !== "string" || !isOneOf(ARG_TYPES, type)) {
    return refuse("type", t("its type must be one of {0}.", ARG_TYPES.join(", ")));
  }
  if (required !== undefined && typeof required !== "boolean") {
    return refuse("required", t("required must be true or false."));
  }
  // The key was once ignored, so a wrong value must not stop a script.
  if (advanced !== undefined && typeof advanced !== "boolean")
    complain(Code.headerAdvice, [...path, "advanced"], t("advanced must be true or false."));
  if (fallback !== undefined && !fitsArgType(fallback, type)) {
    const written = JSON.stringify(fallback);
    return refuse(
      "default",
      type === "string"
        ? t("its default, {0}, is not a string. Put it in quotes.", written)
        : t("its default, {0}, is not a {1}.", written, type),
    );
  }
  const description = fields.text("description");
  return {
    type,
    ...(description && { description }),
    ...(required !== undefined && { required }),
    ...(fallback !== undefined && { default: fallback }),
    ...(advanced === true && { advanced }),
  };
}

function fieldsOf(
  values: Json,
  path: string[],
  known: string[] | undefined,
  complain: Complain,
  example: string,
) {
  if (!isJsonObject(values)) {
    const subject = path.length > 0 ? `"${path.at(-1)}"` : t("The header");
    complain(Code.headerValue, path, t('{0} must hold keys with values, such as "{1}".', subject, example));
    return undefined;
  }
  for (const key of Object.keys(values)) {
    if (!known || known.includes(key)) continue;
    complain(
      Code.headerAdvice,
      [...path, key],
      t('"{0}" is ignored. The keys here are {1}.', key, known.join(", ")),
    );
  }
  const text = (key: string) => {
    const value = values[key] ?? undefined;
    if (typeof value === "string") return value.trim();
    if (value !== undefined)
      complain(Code.headerValue, [...path, key], t('"{0}" must be text. Put it in quotes.', key));
    return undefined;
  };
  return { values, text };
}

/** A header below a comment, or opened another way, would be read as a plain comment, and its args lost. */
export function warnOfIgnoredHeader(text: ScriptText, firstStatement: number, findings: Findings): void {
  const found = !text.header && /\/\*+\s*zcode-workflow/.exec(text.wrapped.slice(0, firstStatement));
  if (!found) return;
  const message = t(
    "This header is ignored. The file's first line must be exactly {0}, above any other comment.",
    OPENING,
  );
  findings.add(Code.headerAdvice, [found.index, found.index + found[0].length], message);
}
