import { t } from "@vscode/l10n";
import type { CompileRequest, CompileResult, ScriptManifest } from "../../extension/protocol/script";
import { analyse } from "./analysis";
import { Code } from "./codes";
import { Findings } from "./findings";
import { readHeader, warnOfIgnoredHeader } from "./header";
import { parseWithinDepth, refusalToParse, outOfStack, withinStack } from "./limits";
import { lower } from "./lowering";
import { describeSite, phaseNames } from "./manifest";
import { warnOfMistakes } from "./mistakes";
import { bodyOf, typeParsed } from "./program";
import { checkArtifacts } from "./rules/artifacts";
import { checkCommands } from "./rules/commands";
import type { RuleContext } from "./rules/context";
import { checkDeterminism } from "./rules/determinism";
import { checkHoles } from "./rules/holes";
import { checkNames } from "./rules/names";
import { checkPersonas } from "./rules/personas";
import { checkPhases } from "./rules/phases";
import { checkUnusedExpressions } from "./rules/unused";
import { collectSchemas } from "./schemas";
import { submitProfiles } from "./schemas/profiles";
import { checkWithArgs } from "./stages";
import { ScriptText } from "./text";

/** These leave the script's shape sound, and its graph helps to see what is wrong. */
const DRAWABLE: number[] = [Code.notJson, Code.nameInFanOut, Code.clockOrChance];

const emptyManifest = (): ScriptManifest => ({
  sites: [],
  schemas: {},
  commands: [],
  artifacts: [],
  phases: [],
  models: [],
});

/** Checks a script, and lowers it if asked. Broken input gives diagnostics, never an exception. */
export function compile(request: CompileRequest): CompileResult {
  const refusal = refusalToParse(request.source);
  const text = new ScriptText(refusal ? "" : request.source);
  const findings = new Findings(text);
  const built = refusal ? undefined : withinStack(() => build(request, text, findings));
  if (!built) findings.add(Code.overLimit, [text.start, text.start + 1], refusal ?? outOfStack());
  const { manifest, lowered } = built ?? { manifest: emptyManifest() };
  return {
    check: { ...manifest, ok: findings.errorCodes().length === 0, diagnostics: findings.sorted() },
    ...(lowered && { runnable: { ...manifest, source: request.source, ...lowered } }),
  };
}

function build(request: CompileRequest, text: ScriptText, findings: Findings) {
  const header = readHeader(text, findings);
  const manifest = { ...(header && { header }), ...emptyManifest() };
  const isHeaderOpen = text.header && text.header.yaml === undefined;
  const file = isHeaderOpen ? undefined : parseWithinDepth(text, findings);
  if (!file) return { manifest };

  warnOfIgnoredHeader(text, bodyOf(file).statements[0]?.getStart(file) ?? text.end, findings);
  const dialect = request.dialect ?? "workflow";
  const checked = checkWithArgs(
    findings,
    header,
    (argTypes) => typeParsed(text, file, dialect, argTypes),
    applyRules,
  );
  const script = checked.script;
  const context = { ...script, table: checked.table, findings };
  Object.assign(manifest, checked.facts);
  if (checked.facts && dialect === "workflow") warnOfMistakes(context, header);
  const analysis = findings.errorCodes().every((code) => DRAWABLE.includes(code)) ? draw(context) : undefined;

  const submitOf = submitProfiles(context.table, manifest.schemas, analysis?.actorsOfAsk ?? {});
  manifest.sites = context.table.sites.map((site) => describeSite(script, site, submitOf));
  manifest.phases = phaseNames(context.table);
  if (analysis) manifest.graphs = analysis.graphs;
  const shouldLower = request.lower && findings.errorCodes().length === 0;
  return { manifest, lowered: shouldLower ? lower(script, context.table) : undefined };
}

function applyRules(context: RuleContext): Partial<ScriptManifest> {
  checkPhases(context);
  checkNames(context);
  checkHoles(context);
  checkDeterminism(context);
  checkUnusedExpressions(context);
  return {
    schemas: collectSchemas(context),
    commands: checkCommands(context),
    artifacts: checkArtifacts(context),
    models: checkPersonas(context),
  };
}

/** A run needs no graph, so a failure here must not take the script's diagnostics with it. */
function draw(context: RuleContext) {
  try {
    const analysis = analyse(context, context.table);
    for (const warning of analysis.warnings) context.findings.include(warning);
    return analysis;
  } catch (error) {
    const message = t(
      "This script could not be drawn ({0}). Read its text before approving a run.",
      String(error),
    );
    context.findings.add(Code.noGraph, [context.text.start, context.text.start + 1], message);
    return undefined;
  }
}
