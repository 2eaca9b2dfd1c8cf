import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { HOST } from "../facade/members";
import { facadeName, unionMembers } from "../symbols";
import { walk } from "../syntax";
import { checkConversions } from "./conversions";
import type { RuleContext } from "./context";

/** A facade call that cannot be seen in the source has no site, so it could be neither drawn nor replayed. */
export function checkEscapes(context: RuleContext): void {
  const { table, findings, body, text } = context;
  for (const { node, member } of table.escapes) {
    const call = `${member.replace("Agent.", "subagent.").replace("Worktree.", "tree.")}(…)`;
    const message = t(
      "{0} can only be called directly, as {1}, so that the call can be drawn and replayed. To pass it on, wrap that call in a function.",
      member,
      call,
    );
    findings.add(Code.facadeEscapes, node, message, directCallFix(context, node));
  }
  for (const [node, value] of table.values) {
    if (value !== "ModelRef") continue;
    findings.add(Code.facadeEscapes, node, t('ModelRef is only a type. Make one with model("id").'));
  }
  // An identifier can also be spelt with escapes.
  if (text.source.includes(HOST) || text.source.includes("\\u")) {
    walk(body, (node) => {
      if (!ts.isIdentifier(node) || node.text !== HOST) return;
      findings.add(Code.facadeEscapes, node, t("The name {0} is reserved. Choose another.", HOST));
    });
  }
  if (/(?<!\.)\bask\s*[:(<,}]/.test(text.source)) walk(body, (node) => checkImitation(context, node));
  if (table.escapes.length === 0) checkConversions(context);
}

/** A call typed as `Agent.ask` goes to the engine, so a script's own `ask` would never run. */
function checkImitation({ checker, findings }: RuleContext, node: ts.Node): void {
  if (!ts.isObjectLiteralExpression(node)) return;
  const own = node.properties.find(({ name }) => name && ts.isIdentifier(name) && name.text === "ask");
  const expected = own && checker.getContextualType(node);
  if (!expected || !unionMembers(expected).some((type) => facadeName(type.getProperty("ask")))) return;
  const message = t(
    "Only agent() makes an Agent. To wrap its asks, write a function that takes the subagent.",
  );
  findings.add(Code.facadeEscapes, own.name!, message);
}

function directCallFix({ findings }: RuleContext, node: ts.Node) {
  const { parent } = node;
  if (ts.isElementAccessExpression(parent) && ts.isStringLiteralLike(node)) {
    const access = `${parent.questionDotToken ? "?." : "."}${node.text}`;
    return findings.fix(t("Write {0}", access), [[parent.expression.end, parent.end], access]);
  }
  const reference = ts.isPropertyAccessExpression(parent) && parent.name === node ? parent : node;
  if (!ts.isCallExpression(reference.parent) || reference.parent.expression === reference) return undefined;
  return findings.fix(t("Wrap the call in a function"), [
    reference,
    `(item) => ${reference.getText()}(item)`,
  ]);
}
