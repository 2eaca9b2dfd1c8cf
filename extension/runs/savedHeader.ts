import { stringify } from "yaml";
import type { ScriptHeader } from "../protocol/script";

const HEADER = /^\s*\/\* zcode-workflow[^\S\n]*\n(?:[^]*?\n)??[^\S\n]*\*\/[^\S\n]*(?:\n|$)/;

/**
 * The script as it is saved: with these fields laid over its own header, and its body unchanged.
 * The name stands in for a missing description, which the format requires.
 */
export function withHeader(
  source: string,
  own: ScriptHeader | undefined,
  name: string,
  given: Partial<ScriptHeader>,
): string {
  const header = {
    description: given.description?.trim() || own?.description || name,
    whenToUse: given.whenToUse?.trim() || own?.whenToUse,
    args: given.args ?? own?.args ?? {},
  };
  const unchanged = header.description === own?.description && header.whenToUse === own.whenToUse;
  if (unchanged && !given.args) return source;
  const yaml = stringify(
    { ...header, args: Object.keys(header.args).length > 0 ? header.args : undefined },
    { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", doubleQuotedAsJSON: true, lineWidth: 0 },
  );
  // YAML reads `\/` as a slash, and other tools must not see the comment end there.
  const text = `/* zcode-workflow\n${yaml.replaceAll("*/", "*\\/")}*/\n`;
  const body = source.replace(own ? HEADER : /^\uFEFF/, "");
  return (source.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text) + body;
}
