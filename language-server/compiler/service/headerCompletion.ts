import { t } from "@vscode/l10n";
import { ARG_KEYS, ARG_TYPES, HEADER_KEYS } from "../header";
import type { ScriptText } from "../text";
import type { Completion } from "./assist";

const DETAILS: Record<string, () => string> = {
  description: () => t("Shown in lists and for approval"),
  whenToUse: () => t("Tells an agent when to choose this workflow"),
  args: () => t("The arguments that a run takes"),
  type: () => ARG_TYPES.join(" | "),
  required: () => t("A run cannot start without it"),
  default: () => t("Its value when none is given"),
  advanced: () => t("Folded away in the confirmation panel"),
};

const indentOf = (line: string) => /^\s*/.exec(line)![0].length;

/** The keys or values that fit at an offset. Undefined outside the header. It goes by lines, as half-typed YAML does not parse. */
export function headerCompletions({ header }: ScriptText, offset: number): Completion[] | undefined {
  const at = header ? offset - header.yamlStart : -1;
  if (header?.yaml === undefined || at < 0 || at >= header.yaml.length) return undefined;
  const above = header.yaml.slice(0, at).split("\n");
  const typed = above.pop()!;
  const [rest = "", ...below] = header.yaml.slice(at).split("\n");
  const owners = ownersOf(above, indentOf(typed));
  const inBraces = typed.includes("{") ? /[{,]\s*([^{,}]*)$/.exec(typed)?.[1] : undefined;
  const entry = inBraces ?? typed.trimStart();
  const isInArg = owners[0] === "args" && owners.length === (inBraces === undefined ? 2 : 1);

  const key = /^(\w+):\s+\w*$/.exec(entry)?.[1];
  const values =
    key === "type" ? ARG_TYPES : key === "required" || key === "advanced" ? ["true", "false"] : [];
  if (!/^\w*$/.test(entry))
    return (isInArg ? values : []).map((name, index) => ({ name, kind: "string", sortText: String(index) }));

  const siblings =
    inBraces === undefined ? siblingsOf(above, below, indentOf(typed)) : (typed + rest).split(/[{,]/);
  const keys = isInArg ? ARG_KEYS : owners.length === 0 && inBraces === undefined ? HEADER_KEYS : [];
  return keys
    .filter((name) => !siblings.some((line) => line.trimStart().startsWith(`${name}:`)))
    .map((name, index) => ({
      name,
      kind: "property",
      sortText: String(index),
      insertText: /^\w*:/.test(rest) ? name : name === "args" ? "args:" : `${name}: `,
      detail: DETAILS[name]!(),
    }));
}

/** The keys that a line with this indent is under, outermost first. */
function ownersOf(above: string[], indent: number): string[] {
  const at = above.findLastIndex((line) => /^\s*[^\s#]/.test(line) && indentOf(line) < indent);
  if (at < 0) return [];
  return [...ownersOf(above.slice(0, at), indentOf(above[at]!)), above[at]!.split(":")[0]!.trim()];
}

function siblingsOf(above: string[], below: string[], indent: number): string[] {
  return [above.toReversed(), below].flatMap((lines) => {
    const end = lines.findIndex((line) => line.trim() !== "" && indentOf(line) < indent);
    return lines.slice(0, end < 0 ? undefined : end).filter((line) => indentOf(line) === indent);
  });
}
