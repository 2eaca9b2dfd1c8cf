import { t } from "@vscode/l10n";
import ts from "typescript";
import type { ArtifactKind, ScriptManifest } from "../../../extension/protocol/script";
import { Code } from "../codes";
import { holeBody, type SiteCall } from "../sites";
import { isInlineFunction, literalText, outermost, propertyValue } from "../syntax";
import { callsOf, requireLiteral, type RuleContext } from "./context";

type Artifact = ScriptManifest["artifacts"][number];

const computedIdAdvice = () =>
  t(
    'Write the id as a string literal, such as "report", because artifacts are listed before the run. Publishing one id again adds a version.',
  );

export function artifactKindOf({ name }: SiteCall): ArtifactKind {
  return name.text as ArtifactKind;
}

const isDashboard = (kind: ArtifactKind) => kind !== "file" && kind !== "markdown";

export function checkArtifacts(context: RuleContext): Artifact[] {
  const { table, findings } = context;
  const artifacts = new Map<string, Artifact>();
  let primaryId: string | undefined;
  for (const site of table.sites.filter(({ kind }) => kind === "artifact")) {
    const kind = artifactKindOf(site);
    if (isDashboard(kind)) checkPlacement(context, site);
    const id = validId(context, site.call.arguments[0]!);
    if (id === undefined) continue;
    const artifact = artifacts.get(id) ?? { id, kind };
    artifacts.set(id, artifact);
    if (artifact.kind !== kind) {
      const message = t(
        '"{0}" is already a {1} artifact. Give this {2} an id of its own.',
        id,
        artifact.kind,
        kind,
      );
      findings.add(Code.badArtifactId, site.call.arguments[0]!, message);
    }
    const options = site.call.arguments[isDashboard(kind) ? 1 : 2];
    const title = literalText(propertyValue(options, "title"));
    if (title !== undefined) artifact.title ??= title;
    const flag = propertyValue(options, "primary");
    if (flag?.kind !== ts.SyntaxKind.TrueKeyword) continue;
    primaryId ??= id;
    if (primaryId === id) artifact.primary = true;
    else {
      const message = t(
        '"{0}" is already the primary artifact, and a run has only one. Keep the flag on one id.',
        primaryId,
      );
      findings.add(
        Code.twoPrimaries,
        flag.parent,
        message,
        findings.fix(t("Make it not primary"), [flag, "false"]),
      );
    }
  }
  checkReportTags(context, [...artifacts.values()]);
  return [...artifacts.values()];
}

function validId(context: RuleContext, argument: ts.Expression): string | undefined {
  const id = requireLiteral(context, Code.badArtifactId, argument, computedIdAdvice());
  if (id === undefined || /^[\w.-]{1,64}$/.test(id)) return id;
  const valid = JSON.stringify(
    id
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 64)
      .replace(/^-?$/, "artifact"),
  );
  const message = t("An artifact's id is 1 to 64 of A-Z, a-z, 0-9, _, . and -. Put other text in its title.");
  context.findings.add(
    Code.badArtifactId,
    argument,
    message,
    context.findings.fix(t("Use {0}", valid), [argument, valid]),
  );
  return undefined;
}

function checkReportTags(context: RuleContext, artifacts: Artifact[]): void {
  const dashboards = artifacts.filter(({ kind }) => isDashboard(kind)).map(({ id }) => id);
  for (const { call } of callsOf(context, "report")) {
    const argument = call.arguments[1];
    const computed = t(
      "Name the dashboard with a string literal. To choose between dashboards, write one report() for each.",
    );
    const tag = argument && requireLiteral(context, Code.badArtifactId, argument, computed);
    if (!argument || tag === undefined || dashboards.includes(tag)) continue;
    const advice = dashboards.length > 0 ? t("use one of {0}", dashboards.join(", ")) : t("leave the id out");
    const message = t(
      "No dashboard has the id {0}. Declare it with artifact.chart, table, metrics, board or graph, or {1}.",
      JSON.stringify(tag),
      advice,
    );
    const fix = context.findings.fix(t("Report without a dashboard"), [
      [call.arguments[0]!.end, argument.end],
      "",
    ]);
    context.findings.add(Code.badArtifactId, argument, message, fix);
  }
}

function checkPlacement({ table, findings, body }: RuleContext, { call, member }: SiteCall): void {
  for (let node: ts.Node = call; node !== body; node = node.parent) {
    const holder = table.byCall.get(outermost(node).parent);
    const isFill = holder?.member === "hole" && holeBody(holder.call) === node;
    const place = isFill ? undefined : uncertainPlace(node);
    if (!place) continue;
    const message = t(
      "{0}() is inside {1}, so it may run never or many times. Declare the dashboard at the top level, and call report() here.",
      member,
      place,
    );
    findings.add(Code.misplacedDashboard, call.expression, message);
    return;
  }
}

function uncertainPlace(node: ts.Node): string | undefined {
  const { parent } = node;
  if (ts.isIterationStatement(node, false)) return t("a loop");
  if (isInlineFunction(node) || ts.isMethodDeclaration(node) || ts.isAccessor(node))
    return t("a callback or method");
  const isArm =
    (ts.isIfStatement(parent) && parent.expression !== node) ||
    (ts.isConditionalExpression(parent) && parent.condition !== node) ||
    ts.isCaseOrDefaultClause(node);
  return isArm ? t("a branch") : undefined;
}
