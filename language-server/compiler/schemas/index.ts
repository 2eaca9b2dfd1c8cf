import { t } from "@vscode/l10n";
import ts from "typescript";
import type { JsonSchema } from "../../../extension/base/schema";
import type { SiteId } from "../../../extension/protocol/script";
import { Code } from "../codes";
import type { Place } from "../findings";
import type { RuleContext } from "../rules/context";
import type { IgnoreTag } from "./docComment";
import { refusalOf } from "./refusals";
import { synthesise, type SchemaOutcome, type SchemaProblem } from "./synthesis";

/** The schema of each typed ask and hole. Also checks that what is reported can be JSON. */
export function collectSchemas(context: RuleContext): Record<SiteId, JsonSchema> {
  const { checker, table, findings, file } = context;
  const schemas: Record<SiteId, JsonSchema> = {};
  const outcomes = new Map<ts.Type, SchemaOutcome>();
  const ignoreTag = (member: ts.Node, ...[message, respelling]: Parameters<IgnoreTag>) => {
    if (member.getSourceFile() !== file) return;
    if (!respelling) return findings.add(Code.ignoredTag, member, message);
    const { written, meant } = respelling;
    const start = member.pos + file.text.slice(member.pos, member.getStart()).search(`@${written}\\b`);
    const tag: Place = [start, start + written.length + 1];
    findings.add(
      Code.ignoredTag,
      tag,
      message,
      findings.fix(t("Write {0}", `@${meant}`), [tag, `@${meant}`]),
    );
  };
  const outcomeOf = (type: ts.Type, written?: ts.Node) => {
    if (!outcomes.has(type)) outcomes.set(type, synthesise(checker, type, { written, ignoreTag }));
    return outcomes.get(type)!;
  };

  for (const { id, kind, call, name } of table.sites) {
    const written = call.typeArguments?.[0];
    if (kind === "report") {
      const item = call.arguments[0]!;
      const { problem } = synthesise(checker, checker.getTypeAtLocation(item), { ofValue: true });
      if (problem)
        findings.add(Code.notJson, item, t("A reported item must be JSON, but {0}", describe(problem)));
    } else if (kind === "ask" && !written) warnOfInferredResult(context, call, name);
    else if (written && (kind === "ask" || kind === "hole")) {
      const type = checker.getTypeFromTypeNode(written);
      if (kind === "ask" && type.flags & ts.TypeFlags.String) continue;
      const { schema, problem } = outcomeOf(type, written);
      if (schema) schemas[id] = schema;
      // A fill is code, so a hole may return anything; its schema only serves rehearsals.
      else if (kind === "ask") {
        const message = t("An answer must be JSON, but {0}", describe(problem));
        findings.add(Code.notJson, written, message, retypeFix(context, problem));
      }
    }
  }
  return schemas;
}

/** In `const plan: Plan = await planner.ask(…)`, TypeScript infers `Plan`, but the answer is still text. */
function warnOfInferredResult(
  { checker, findings }: RuleContext,
  call: ts.CallExpression,
  name: ts.Node,
): void {
  const pending = checker.getResolvedSignature(call)?.getReturnType().getNonNullableType();
  const result = pending && checker.getAwaitedType(pending);
  if (!result || checker.isTypeAssignableTo(checker.getStringType(), result)) return;
  if (result.flags & (ts.TypeFlags.Void | ts.TypeFlags.Never)) return;
  const type = checker.typeToString(result, call, ts.TypeFormatFlags.NoTruncation);
  const isGeneric = result.flags & ts.TypeFlags.Instantiable;
  const advice = isGeneric ? t("Ask where the type is known.") : t("Write ask<{0}>(…).", type);
  const message = t(
    "This answer is used as {0}, but an ask with no type argument returns text. {1}",
    type,
    advice,
  );
  const at = call.arguments.pos - 1;
  const fix = isGeneric ? undefined : findings.fix(t("Ask for {0}", type), [[at, at], `<${type}>`]);
  findings.add(Code.untypedAsk, name, message, fix);
}

function describe({ path, reason, advice }: SchemaProblem): string {
  return path ? t("its {0} is {1}. {2}", path, reason, advice) : t("this is {0}. {1}", reason, advice);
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
  return findings.fix(t("Change {0} to {1}", node.getText(), replacement), [node, replacement]);
}
