import ts from "typescript";
import { Code } from "../codes";
import { HOST } from "../facade/members";
import { walk } from "../syntax";
import { checkConversions } from "./conversions";
import type { RuleContext } from "./context";

/** A facade call that cannot be seen in the source has no site, so it could be neither drawn nor replayed. */
export function checkEscapes(context: RuleContext): void {
  const { table, findings, body, text } = context;
  for (const { node, member } of table.escapes) {
    const call = `${member.replace("Agent.", "subagent.")}(…)`;
    const message =
      `${member} can only be called directly, as ${call}, so that the call can be drawn and replayed. ` +
      `To pass it on, wrap that call in a function.`;
    findings.add(Code.facadeEscapes, node, message, directCallFix(context, node));
  }
  for (const [node, value] of table.values) {
    if (value !== "ModelRef") continue;
    findings.add(Code.facadeEscapes, node, 'ModelRef is only a type. Make one with model("id").');
  }
  // An identifier can also be spelt with escapes.
  if (text.source.includes(HOST) || text.source.includes("\\u")) {
    walk(body, (node) => {
      if (!ts.isIdentifier(node) || node.text !== HOST) return;
      findings.add(Code.facadeEscapes, node, `The name ${HOST} is reserved. Choose another.`);
    });
  }
  if (table.escapes.length === 0) checkConversions(context);
}

function directCallFix({ findings }: RuleContext, node: ts.Node) {
  const { parent } = node;
  if (ts.isElementAccessExpression(parent) && ts.isStringLiteralLike(node)) {
    const access = `${parent.questionDotToken ? "?." : "."}${node.text}`;
    return findings.fix(`Write ${access}`, [[parent.expression.end, parent.end], access]);
  }
  const reference = ts.isPropertyAccessExpression(parent) && parent.name === node ? parent : node;
  if (!ts.isCallExpression(reference.parent) || reference.parent.expression === reference) return undefined;
  return findings.fix("Wrap the call in a function", [reference, `(item) => ${reference.getText()}(item)`]);
}
