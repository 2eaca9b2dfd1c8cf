import { t } from "@vscode/l10n";
import type { Library, LibraryCopy } from "../../extension/protocol/library";
import type { CompileRequest, CompileResult, ScriptManifest } from "../../extension/protocol/script";
import { analyse } from "./analysis";
import { checkClaudeScript } from "./claude";
import { Code } from "./codes";
import { Findings } from "./findings";
import { refusalToParse, outOfStack, withinStack } from "./limits";
import { checkWithCalled, type FrontEnd } from "./linking/calls";
import { isInCalled, wholeCode, wholeContext, wholeManifest, wholeSites } from "./linking/whole";
import { checkOurScript } from "./ours";
import type { RuleContext } from "./rules/context";
import { submitProfiles } from "./schemas/profiles";
import { ScriptText } from "./text";
import { emptyManifest, type Unit } from "./unit";

/** These leave the script's shape sound, and its graph helps to see what is wrong. */
const DRAWABLE: number[] = [Code.notJson, Code.nameInFanOut, Code.clockOrChance];

const noLibrary: Library = () => ({ problem: t("Open a folder to use its workflows and agent types.") });

const frontEnd: FrontEnd = (text, findings, setting) =>
  (text.isClaude && setting.dialect === "workflow" ? checkClaudeScript : checkOurScript)(
    text,
    findings,
    setting,
  );

/** Checks a script, and lowers it if asked. Broken input gives diagnostics, never an exception. */
export function compile(request: CompileRequest, library = noLibrary): CompileResult {
  const refusal = refusalToParse(request.source);
  const text = new ScriptText(refusal ? "" : request.source);
  const findings = new Findings(text);
  const built = refusal ? undefined : withinStack(() => build(request, text, findings, library));
  if (!built) findings.add(Code.overLimit, [text.start, text.start + 1], refusal ?? outOfStack());
  const { manifest, lowered } = built ?? { manifest: emptyManifest() };
  return {
    check: { ...manifest, ok: findings.errorCodes().length === 0, diagnostics: findings.sorted() },
    ...(lowered && { runnable: { ...manifest, source: request.source, ...lowered } }),
  };
}

function build(request: CompileRequest, text: ScriptText, findings: Findings, library: Library) {
  const copy: LibraryCopy = {};
  const unit = checkWithCalled(frontEnd, text, findings, {
    dialect: request.dialect ?? "workflow",
    prefix: "",
    library: (key) => (copy[key] ??= library(key)),
  });
  const manifest: ScriptManifest = {
    ...wholeManifest(unit),
    ...(Object.keys(copy).length > 0 && { library: copy }),
  };
  if (!unit.context) return { manifest };

  const context = wholeContext(unit, unit.context);
  const analysis = findings.errorCodes().every((code) => DRAWABLE.includes(code))
    ? draw(context, unit)
    : undefined;
  manifest.sites = wholeSites(
    unit,
    submitProfiles(context.table, manifest.schemas, analysis?.actorsOfAsk ?? {}),
  );
  const caveats = findings.sorted().filter(({ code }) => code === Code.notHonoured);
  if (caveats.length > 0) manifest.caveats = [...new Set(caveats.map(({ message }) => message))];
  if (analysis) manifest.graphs = analysis.graphs;
  for (const command of manifest.commands) {
    const calls = analysis?.commandCalls[command.siteId];
    if (calls) command.calls = calls;
  }
  const shouldLower = request.lower && findings.errorCodes().length === 0;
  return { manifest, lowered: shouldLower ? wholeCode(unit) : undefined };
}

/** A run needs no graph, so a failure here must not take the script's diagnostics with it. */
function draw(context: RuleContext, unit: Unit) {
  try {
    const analysis = analyse(context, context.table);
    for (const warning of analysis.warnings) {
      const applies = unit.flowWarnings?.includes(warning.code) !== false && !isInCalled(unit, warning);
      if (applies) context.findings.include(warning);
    }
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
