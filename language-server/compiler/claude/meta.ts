import { t } from "@vscode/l10n";
import ts from "typescript";
import { isJsonObject } from "../../../extension/base/json";
import { WHOLE_ARGS } from "../../../extension/protocol/argRules";
import type { ScriptHeader } from "../../../extension/protocol/script";
import { Code } from "../codes";
import type { Findings } from "../findings";
import { propertyValue } from "../syntax";
import { literalValue } from "./literals";

export const metaOf = (body: ts.Block) =>
  body.statements.find(ts.isVariableStatement)!.declarationList.declarations[0]!;

/** The script's header, and the titles of the phases that it announces. */
export function readMeta(body: ts.Block, readsArgs: boolean, findings: Findings) {
  const { name, initializer } = metaOf(body);
  const given = initializer && literalValue(initializer);
  const meta = isJsonObject(given) ? given : {};
  const placeOf = (key: string) => propertyValue(initializer, key) ?? name;
  if (meta !== given) {
    const message = t("meta must be an object of literal values, with no variables, calls or templates.");
    findings.add(Code.headerValue, name, message);
  }
  function text(key: string, isExpected: boolean): string | undefined {
    const value = meta[key] ?? undefined;
    if (typeof value === "string") return value.trim();
    if (value !== undefined)
      findings.add(Code.headerValue, placeOf(key), t('"{0}" must be text. Put it in quotes.', key));
    else if (isExpected && meta === given)
      findings.add(Code.headerAdvice, name, t("Add a {0} to meta. Claude Code requires it.", key));
    return undefined;
  }
  text("name", true);
  const [description, whenToUse] = [text("description", true), text("whenToUse", false)];
  const titles = (Array.isArray(meta.phases) ? meta.phases : [])
    .map((phase) => (isJsonObject(phase) ? phase.title : phase))
    .filter((title) => typeof title === "string");
  const header: ScriptHeader = {
    ...(description && { description }),
    ...(whenToUse && { whenToUse }),
    args: readsArgs ? { [WHOLE_ARGS]: { type: "json", description: t("Any text, or JSON.") } } : {},
    takesAnyValue: true,
  };
  return { header, phases: titles.map((title) => title.trim()).filter(Boolean) };
}
