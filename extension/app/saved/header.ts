import { parseDocument, visit } from "yaml";
import { isClaudeWorkflow } from "../../protocol/dialects";
import type { ScriptHeader } from "../../protocol/script";

export type HeaderFields = Partial<Pick<ScriptHeader, "description" | "whenToUse" | "args">>;

const HEADER = /^\s*\/\* zcode-workflow[^\S\n]*\n([^]*?\n)??[^\S\n]*\*\/[^\S\n]*(?:\n|$)/;

/**
 * The script as it is saved: with these fields laid over its own header, and all else kept.
 * The name stands in for a missing description, which the format requires.
 */
export function withHeader(
  source: string,
  own: ScriptHeader | undefined,
  name: string,
  given: HeaderFields,
): string {
  // Its meta describes it, and Claude Code must still be able to run it.
  if (isClaudeWorkflow(source)) return source;
  const fields = {
    description: given.description?.trim() || own?.description || name,
    whenToUse: given.whenToUse?.trim() || own?.whenToUse,
    args: given.args,
  };
  const changes = Object.entries(fields).filter(
    ([key, value]) => value !== undefined && value !== own?.[key as keyof ScriptHeader],
  );
  if (changes.length === 0) return source;
  const [before = "", ownYaml = ""] = (own ? HEADER : /^\uFEFF/).exec(source) ?? [];
  const header = parseDocument(ownYaml.replaceAll("\r\n", "\n"));
  for (const [key, value] of changes) header.set(key, header.createNode(value));
  // Other tools must not see the comment end early, and in double quotes YAML reads `\/` as a slash.
  visit(header, {
    Scalar(_key, node) {
      if (String(node.value).includes("*/")) node.type = "QUOTE_DOUBLE";
    },
  });
  const yaml = header.toString({
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
  const text = `/* zcode-workflow\n${yaml.replaceAll("*/", "*\\/")}*/\n`;
  return (source.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text) + source.slice(before.length);
}
