// The front end for our own scripts, in TypeScript.
import type { ScriptManifest } from "../../extension/protocol/script";
import type { Findings } from "./findings";
import { parseWithinDepth } from "./limits";
import { phaseNames } from "./manifest";
import { readHeader, warnOfIgnoredHeader } from "./header";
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
import { checkWithArgs } from "./stages";
import type { ScriptText } from "./text";
import { emptyManifest, type Unit, type UnitSetting } from "./unit";

export function checkOurScript(text: ScriptText, findings: Findings, { dialect, prefix }: UnitSetting): Unit {
  const header = readHeader(text, findings);
  const manifest = { ...(header && { header }), ...emptyManifest() };
  const isHeaderOpen = text.header && text.header.yaml === undefined;
  const file = isHeaderOpen ? undefined : parseWithinDepth(text, findings);
  if (!file) return { manifest };

  warnOfIgnoredHeader(text, bodyOf(file).statements[0]?.getStart(file) ?? text.end, findings);
  const checked = checkWithArgs(
    findings,
    header,
    (argTypes) => typeParsed(text, file, dialect, argTypes),
    applyRules,
    prefix,
  );
  const script = checked.script;
  const context = { ...script, table: checked.table, findings };
  Object.assign(manifest, checked.facts);
  if (checked.facts && dialect === "workflow") warnOfMistakes(context, header);
  return { manifest: { ...manifest, phases: phaseNames(context.table) }, context };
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
