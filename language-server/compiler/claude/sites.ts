import { t } from "@vscode/l10n";
import ts from "typescript";
import { optionOf } from "../analysis/options";
import { Code } from "../codes";
import { HOST, isOneOf, JOINS } from "../facade/members";
import type { Findings } from "../findings";
import { asCall, type Intrinsic } from "../intrinsics";
import { CLAUDE_FACADE_FILE, type TypedScript } from "../program";
import { directCall, emptyTable, type SiteCall, type SiteTable } from "../sites";
import { constantText, libraryName, symbolRead } from "../symbols";
import { isAssignment, walk } from "../syntax";
import { noModulesAdvice } from "./errors";
import { metaOf } from "./meta";

const GLOBALS = ["agent", "parallel", "pipeline", "workflow", "phase", "log", "console", "args", "budget"];

/** A call of `agent`, or a place where it is passed on as a value. */
export interface AgentUse {
  ask: SiteCall;
  call?: ts.CallExpression;
}

/** Each mention of a global becomes an intrinsic, so a script may pass them around as it likes. */
export function collectGlobals(script: TypedScript, prefix: string, findings: Findings) {
  const { body, checker } = script;
  const table: SiteTable = emptyTable();
  const agents: AgentUse[] = [];
  const metaEnd = metaOf(body).end;
  const counts = new Map<string, number>();

  function nextId(kind: string): string {
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return `${prefix}${kind}#${counts.get(kind)}`;
  }

  function site(found: Omit<SiteCall, "id">): SiteCall {
    const made = { ...found, id: nextId(found.kind) };
    table.calls.push(made);
    table.sites.push(made);
    return made;
  }

  function notePhase(call: ts.CallExpression | undefined, title: ts.Expression | undefined): void {
    const name = title && constantText(checker, title)?.trim();
    if (call && name) table.phases.push({ call, name });
  }

  function intrinsicOf(name: ts.Identifier): Intrinsic {
    const call = directCall(name)?.call;
    const [first, second] = call?.arguments ?? [];
    const option = (key: string) => optionOf(script, second, key)?.node;
    switch (name.text) {
      case "agent": {
        const hiring = asCall(call ?? name, [option("label") ?? option("agentType")]);
        const schema = option("schema");
        const task = asCall(call ?? name, [first], schema);
        const actor = site({ call: hiring, name, member: "agent", kind: "actor" });
        const ask = site({ call: task, name, member: "Agent.ask", kind: "ask" });
        agents.push({ ask, call });
        notePhase(call, option("phase"));
        return { name: "agent", actor, ask };
      }
      case "parallel":
      case "pipeline": {
        const list = asCall(call ?? name, [name.text === "parallel" ? first : undefined]);
        return { name: name.text, join: site({ call: list, name, member: "Promise.all", kind: "join" }) };
      }
      case "workflow":
        return { name: "workflow", id: nextId("workflow") };
      case "phase":
        notePhase(call, first);
        return { name: "phase" };
      default:
        return { name: name.text } as Intrinsic;
    }
  }

  function noteIfJoin(name: ts.Identifier): void {
    const direct = JOINS.some((join) => join.endsWith(`.${name.text}`)) ? directCall(name) : undefined;
    const member = direct && libraryName(symbolRead(checker, name));
    if (direct && isOneOf(JOINS, member))
      table.byCall.set(direct.call, site({ ...direct, member, kind: "join" }));
  }

  function isGlobal(name: ts.Identifier): boolean {
    const [declaration] = symbolRead(checker, name)?.declarations ?? [];
    const isMember = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name;
    if (isMember || !declaration || ts.isPropertySignature(declaration)) return false;
    return declaration.getSourceFile().fileName === CLAUDE_FACADE_FILE;
  }

  walk(body, (node) => {
    const isImportMeta = ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword;
    if (isImportMeta || node.kind === ts.SyntaxKind.ImportKeyword)
      findings.add(1232, node, noModulesAdvice());
    const isPastMeta = node.pos >= metaEnd;
    if (isPastMeta && (ts.isObjectLiteralExpression(node) || isAssignment(node)))
      table.objectsAndAssignments.push(node);
    if (!ts.isIdentifier(node)) return;
    if (node.text === HOST)
      findings.add(Code.facadeEscapes, node, t("The name {0} is reserved. Choose another.", HOST));
    noteIfJoin(node);
    if (!GLOBALS.includes(node.text) || !isGlobal(node)) return;
    const hasSites = ["agent", "workflow"].includes(node.text);
    if (hasSites && isAssignment(node.parent) && node.parent.left === node) {
      const message = t(
        "{0} cannot be replaced, so this throws if it is reached. Give your own function another name.",
        node.text,
      );
      findings.add(Code.throwsIfReached, node, message);
    }
    // To test for a function is not to use it, and any function gives the same answer.
    const isTested = hasSites && ts.isTypeOfExpression(node.parent);
    table.intrinsics.set(node, isTested ? { name: "log" } : intrinsicOf(node));
  });
  return { table, agents };
}
