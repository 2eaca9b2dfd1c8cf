import { t } from "@vscode/l10n";
import ts from "typescript";
import type { SiteId } from "../../extension/protocol/script";
import { refusalToParse, tooDeep, withinStack } from "./limits";
import { parseScript, strayBrace, typeScript } from "./program";
import { collectSites, holeBody } from "./sites";
import { walk } from "./syntax";
import { ScriptText } from "./text";

/**
 * The script with `statements` as the body of an open hole, and every other byte as it was. It is not
 * checked: compile it. Throws if there is no such hole, or if the statements would reach outside it.
 */
export function fillHole(source: string, holeId: SiteId, statements: string): string {
  const refusal = refusalToParse(source + statements);
  if (refusal) throw new Error(refusal);
  const script = typeScript(source);
  const hole = collectSites(script).sites.find(({ id, kind }) => id === holeId && kind === "hole");
  if (!hole) throw new Error(t("The script has no hole with the id {0}.", holeId));
  if (holeBody(hole.call))
    throw new Error(t("{0} is already filled. To change it, edit the script and amend the run.", holeId));

  const callLine = script.text.source.split("\n")[script.rangeOf(hole.call).line - 1]!;
  const margin = /^[ \t]*/.exec(callLine)![0];
  const body = withinStack(() => indented(statements, margin + (margin.includes("\t") ? "\t" : "  ")));
  if (body === undefined) throw new Error(tooDeep());
  const fill = [", async () => {", ...body, `${margin}}`].join(source.includes("\r\n") ? "\r\n" : "\n");

  const { endLine, endColumn } = script.rangeOf(hole.call.arguments.at(-1)!);
  const at = lineStartOf(source, endLine) + endColumn - 1;
  return source.slice(0, at) + fill + source.slice(at);
}

/** In the file as saved, with its own BOM and line ends. */
function lineStartOf(source: string, line: number): number {
  const lineEnd = [...source.matchAll(/\r\n?|\n/g)][line - 2];
  return lineEnd ? lineEnd.index + lineEnd[0].length : Number(source.startsWith("\uFEFF"));
}

/** Lines that continue a template or string keep their indentation, which is part of its value. */
function indented(statements: string, margin: string): string[] {
  const text = new ScriptText(statements.trim());
  const file = parseScript(text);
  if (strayBrace(text, file) !== undefined) {
    throw new Error(t("The fill has a } that closes nothing. Give only the statements of the hole's body."));
  }
  const verbatim = new Set<number>();
  walk(file, (node) => {
    if (!ts.isTemplateLiteralToken(node) && !ts.isStringLiteral(node)) return;
    const { line, endLine } = text.range(node.getStart(file), node.end);
    for (let next = line + 1; next <= endLine; next++) verbatim.add(next);
  });
  return text.source
    .split("\n")
    .map((line, index) => (line && !verbatim.has(index + 1) ? margin + line : line));
}
