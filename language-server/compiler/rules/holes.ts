import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { holeBody, type FacadeCall } from "../sites";
import { symbolRead } from "../symbols";
import { outermost, walk } from "../syntax";
import { callsOf, isElementCallback, requireLiteral, type RuleContext } from "./context";

const MAX_NAME_LENGTH = 128;

export function checkHoles(context: RuleContext): void {
  const namesById = new Map<string, string>();
  for (const hole of callsOf(context, "hole")) {
    checkName(context, hole, namesById);
    checkPosition(context, hole);
    checkBody(context, hole);
  }
}

function checkName(context: RuleContext, { call, id }: FacadeCall, namesById: Map<string, string>): void {
  const argument = call.arguments[0]!;
  const computed = t("Name the hole with a string literal: its id is made from the name.");
  const name = requireLiteral(context, Code.badHole, argument, computed)?.trim();
  if (name === undefined) return;
  const refuse = (message: string) => context.findings.add(Code.badHole, argument, message);
  const other = namesById.get(id!);
  namesById.set(id!, other ?? name);
  if (name === "" || name.length > MAX_NAME_LENGTH) {
    refuse(t("Give the hole a name of 1 to {0} characters, and put details in its prompt.", MAX_NAME_LENGTH));
  } else if (other === name) refuse(t("Another hole has this name. Give each its own."));
  else if (other !== undefined)
    refuse(t("This name hashes to the same id as {0}. Reword either.", JSON.stringify(other)));
  else if (context.table.phases.some((phase) => phase.name === name)) {
    refuse(t("A phase has this name, and a hole is a phase too. Rename either."));
  }
}

function checkPosition({ checker, findings }: RuleContext, { call, name }: FacadeCall): void {
  if (!call.typeArguments) {
    const fix = findings.fix(t("Add a type argument"), [
      [call.expression.end, call.expression.end],
      "<unknown>",
    ]);
    findings.add(Code.badHole, name, t('Say what the fill must return: hole<T>("name").'), fix);
  }
  if (!ts.isAwaitExpression(outermost(call).parent)) {
    const isOperand = ts.isPropertyAccessExpression(call.parent);
    const start = call.getStart();
    const fix = isOperand ? undefined : findings.fix(t("Await the hole"), [[start, start], "await "]);
    const message = t("Write `await` directly before a hole. To go on meanwhile, await it inside future().");
    findings.add(Code.badHole, name, message, fix);
  }
  if (ts.findAncestor(call, (node) => isElementCallback(checker, node))) {
    const message = t("A hole cannot be inside an array callback. Move it out, or use a for…of loop.");
    findings.add(Code.badHole, name, message);
  }
}

function checkBody({ checker, findings, file }: RuleContext, { call }: FacadeCall): void {
  const body = holeBody(call);
  if (!body) {
    const last = call.arguments.at(-1)!;
    if (checker.getTypeAtLocation(last).getCallSignatures().length === 0) return;
    findings.add(Code.badHole, last, t("Write a hole's body in place: async () => { … }."));
    return;
  }
  walk(body, (node) => {
    if (!ts.isIdentifier(node) || ts.isPartOfTypeNode(node) || ts.isTypeQueryNode(node.parent)) return;
    const symbol = symbolRead(checker, node);
    if (!symbol || !(symbol.flags & (ts.SymbolFlags.BlockScopedVariable | ts.SymbolFlags.Class))) return;
    const declaration = symbol.valueDeclaration;
    if (declaration?.getSourceFile() !== file || declaration.end < call.end) return;
    const message = t('"{0}" is not yet set when this hole runs. Declare it above the hole.', node.text);
    findings.add(Code.badHole, node, message);
  });
}
