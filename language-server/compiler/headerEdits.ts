import type { Place } from "./findings";
import type { ScriptText } from "./text";

/** The edit that declares an arg, with a header for it if there is none. Undefined where that is not plain. */
export function declaringEdit(
  text: ScriptText,
  name: string,
  isRequired: boolean,
): [Place, string] | undefined {
  const key = /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name) ? name : JSON.stringify(name);
  const entry = `${key}: { type: string${isRequired ? ", required: true" : ""} }\n`;
  const insert = (at: number, added: string): [Place, string] => [[at, at], added];
  if (!text.header) {
    if (text.source.includes("zcode-workflow")) return undefined;
    return insert(
      text.start,
      `/* zcode-workflow\ndescription: What this workflow does\nargs:\n  ${entry}*/\n`,
    );
  }
  const { yaml = "", yamlStart } = text.header;
  const margin = /^([^\S\n]*)[^\s#]/m.exec(yaml)?.[1] ?? "";
  const step = /^\t/m.test(yaml) ? "\t" : "  ";
  const args = new RegExp(`^${margin}args:(.*)\\n(?:\\s*\\n|\\s*#.*\\n)*([^\\S\\n]*)`, "m").exec(yaml);
  if (!args) return insert(yamlStart + yaml.length, `${margin}args:\n${margin}${step}${entry}`);
  const [, sameLine = "", indent = ""] = args;
  if (!/^\s*(#.*)?$/.test(sameLine)) return undefined;
  const nextLine = yamlStart + yaml.indexOf("\n", args.index) + 1;
  return insert(nextLine, (indent.length > margin.length ? indent : margin + step) + entry);
}

/** The edit that quotes the text value at an offset, if YAML would read it as something else. */
export function quotingEdit(text: ScriptText, offset: number): [Place, string] | undefined {
  const lineStart = text.wrapped.lastIndexOf("\n", offset - 1) + 1;
  const line = text.source.slice(lineStart - text.start).split("\n", 1)[0]!;
  const value =
    /^\s*(?:description|whenToUse|default):\s+(.*?)\s*$/d.exec(line) ??
    /[{,]\s*default:\s+(.*?)\s*(?:,\s*\w+:\s|\}\s*$)/d.exec(line);
  if (!value || !/^[*&!%@`]|^[^"'[{|>].*: /.test(value[1]!)) return undefined;
  const [from, to] = value.indices![1]!;
  return [[lineStart + from, lineStart + to], JSON.stringify(value[1])];
}
