import ts from "typescript";
import type { JsonSchema } from "../../../extension/protocol/schema";
import type { SiteId } from "../../../extension/protocol/script";
import { Code } from "../codes";
import type { RuleContext } from "../rules/context";
import { refusalOf } from "./refusals";
import { synthesise, type SchemaOutcome, type SchemaProblem } from "./synthesis";

/** The schema of each typed ask and hole. Also checks that what is reported can be JSON. */
export function collectSchemas(context: RuleContext): Record<SiteId, JsonSchema> {
  const { checker, table, findings, file } = context;
  const schemas: Record<SiteId, JsonSchema> = {};
  const outcomes = new Map<ts.Type, SchemaOutcome>();
  const ignoreTag = (member: ts.Node, message: string) => {
    if (member.getSourceFile() === file) findings.add(Code.ignoredTag, member, message);
  };
  const outcomeOf = (type: ts.Type, written?: ts.Node) => {
    if (!outcomes.has(type)) outcomes.set(type, synthesise(checker, type, { written, ignoreTag }));
    return outcomes.get(type)!;
  };

  for (const { id, kind, call } of table.sites) {
    const written = call.typeArguments?.[0];
    if (kind === "report") {
      const item = call.arguments[0]!;
      const { problem } = synthesise(checker, checker.getTypeAtLocation(item), { ofValue: true });
      if (problem) findings.add(Code.notJson, item, `A reported item must be JSON, but ${describe(problem)}`);
    } else if (kind === "ask" || kind === "hole") {
      const type = written ? checker.getTypeFromTypeNode(written) : inferredResult(checker, call);
      if (!type || (kind === "ask" && type.flags & ts.TypeFlags.String)) continue;
      const { schema, problem } = outcomeOf(type, written);
      if (schema) schemas[id] = schema;
      // A fill is code, so a hole may return anything; its schema only serves rehearsals.
      else if (kind === "ask" && written) {
        const message = `An answer must be JSON, but ${describe(problem)}`;
        findings.add(Code.notJson, written, message, retypeFix(context, problem));
      }
    }
  }
  return schemas;
}

/** In `const plan: Plan = await planner.ask(…)`, TypeScript infers `Plan`, and text would be a lie. */
function inferredResult(checker: ts.TypeChecker, call: ts.CallExpression): ts.Type | undefined {
  const pending = checker.getResolvedSignature(call)?.getReturnType().getNonNullableType();
  const result = pending && checker.getAwaitedType(pending);
  return result && !checker.isTypeAssignableTo(checker.getStringType(), result) ? result : undefined;
}

function describe({ path, reason, advice }: SchemaProblem): string {
  return `${path ? `its ${path}` : "this"} is ${reason}. ${advice}`;
}

function retypeFix({ findings, file, checker }: RuleContext, { member, replacement, reason }: SchemaProblem) {
  if (!replacement || member?.getSourceFile() !== file) return undefined;
  let node = ts.isPropertySignature(member) ? member.type : member;
  while (node && ts.isArrayTypeNode(node)) node = node.elementType;
  if (
    !node ||
    !ts.isTypeNode(node) ||
    refusalOf(checker, checker.getTypeFromTypeNode(node))?.reason !== reason
  ) {
    return undefined;
  }
  return findings.fix(`Change ${node.getText()} to ${replacement}`, [node, replacement]);
}
