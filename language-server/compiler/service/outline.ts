import ts from "typescript";
import type { Site, SourceRange } from "../../../extension/protocol/script";
import { siteHint } from "../../../extension/wording/sites";
import { bodyOf, parseScript } from "../program";
import { isInlineFunction, literalText, nodeAt, walk } from "../syntax";
import { ScriptText } from "../text";

export interface OutlineItem {
  kind: "phase" | "step" | "type" | "class" | "function" | "variable";
  name: string;
  detail?: string;
  range: SourceRange;
  selection: SourceRange;
  children: OutlineItem[];
}

type Entry = Pick<OutlineItem, "kind" | "name" | "detail"> & { start: number; end: number; label: ts.Node };

const MAX_NAME_LENGTH = 60;
const DECLARATIONS = [
  ts.isFunctionDeclaration,
  ts.isClassDeclaration,
  ts.isInterfaceDeclaration,
  ts.isTypeAliasDeclaration,
  ts.isEnumDeclaration,
];

/** Phases, and in each its declarations and steps. Asked for at every edit, so it only parses. */
export function outline(source: string, check: { sites: Site[]; phases: string[] }): OutlineItem[] {
  const text = new ScriptText(source);
  const file = parseScript(text);
  const body = bodyOf(file);
  const entries: Entry[] = [];
  const phases = new Set(check.phases);
  const add = (kind: Entry["kind"], name: string, node: ts.Node, label: ts.Node, detail?: string) =>
    entries.push({ kind, name, detail, start: node.getStart(file), end: node.end, label });

  function addPhases({ statements }: ts.Block | ts.CaseOrDefaultClause): void {
    let current: Entry | undefined;
    for (const statement of statements) {
      const name = markerName(statement);
      if (name !== undefined && phases.has(name))
        current = entries[add("phase", name, statement, statement) - 1];
      // Helpers and types after a phase's last work serve the whole script, or the next phase.
      if (current && !isOnlyDeclaration(statement)) current.end = statement.end;
    }
  }

  addPhases(body);
  walk(body, (node) => {
    if (ts.isBlock(node) || ts.isCaseOrDefaultClause(node)) addPhases(node);
    else if (
      ts.isInterfaceDeclaration(node) ||
      ts.isTypeAliasDeclaration(node) ||
      ts.isEnumDeclaration(node)
    ) {
      add("type", node.name.text, node, node.name);
    } else if ((ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) && node.name) {
      add(ts.isClassDeclaration(node) ? "class" : "function", node.name.text, node, node.name);
    }
  });
  for (const { declarationList } of body.statements.filter(ts.isVariableStatement)) {
    for (const declaration of declarationList.declarations) {
      const { name, initializer } = declaration;
      const kind = initializer && isInlineFunction(initializer) ? "function" : "variable";
      if (ts.isIdentifier(name)) add(kind, name.text, declaration, name);
    }
  }
  for (const site of check.sites) {
    const name = stepName(site);
    const node = name && nodeAt(body, text.offset(site.line, site.column));
    if (node) add("step", name.replace(/\s+/g, " ").slice(0, MAX_NAME_LENGTH), node, node, siteHint(site));
  }
  return nest(entries, text, file);
}

function isOnlyDeclaration(statement: ts.Statement): boolean {
  if (!ts.isVariableStatement(statement)) return DECLARATIONS.some((is) => is(statement));
  return statement.declarationList.declarations.every(
    ({ initializer }) => initializer && isInlineFunction(initializer),
  );
}

function markerName(statement: ts.Statement): string | undefined {
  const call = ts.isExpressionStatement(statement) && statement.expression;
  if (!call || !ts.isCallExpression(call) || !ts.isIdentifier(call.expression)) return undefined;
  return call.expression.text === "phase" ? literalText(call.arguments[0])?.trim() : undefined;
}

function stepName(site: Site): string | undefined {
  if (site.kind === "ask") return `ask ${site.instructions}`;
  if (site.kind === "sleep") return "sleep";
  if (site.kind === "hole") return `hole ${site.name}`;
  if (site.kind === "question")
    return { model: "askModel", stop: "stopRun", text: "askUser" }[site.pick ?? "text"];
  if (site.kind === "artifact") return `${site.artifactKind} ${site.artifactId}`;
  if (site.kind === "world-read" && (site.op === "merge" || site.op === "discard")) return site.op;
  return site.kind === "world-read" && site.op === "run" ? `run ${site.command ?? ""}` : undefined;
}

function nest(entries: Entry[], text: ScriptText, file: ts.SourceFile): OutlineItem[] {
  const top: OutlineItem[] = [];
  const open: { end: number; item: OutlineItem }[] = [];
  const named = entries.filter(({ name }) => name.trim() !== "");
  for (const { start, end, label, ...rest } of named.sort((a, b) => a.start - b.start || b.end - a.end)) {
    while (open.length > 0 && open.at(-1)!.end < end) open.pop();
    const selection = text.range(label.getStart(file), label.end);
    const item = { ...rest, range: text.range(start, end), selection, children: [] };
    (open.at(-1)?.item.children ?? top).push(item);
    open.push({ end, item });
  }
  return top;
}
