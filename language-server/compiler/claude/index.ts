// The front end for Claude Code's dialect. What it gives goes on to the same analysis, lowering and engine as ours.
import { HOST } from "../facade/members";
import type { Findings } from "../findings";
import { parseWithinDepth } from "../limits";
import { typeParsed } from "../program";
import type { ScriptText } from "../text";
import { emptyManifest, type Unit, type UnitSetting } from "../unit";
import { checkClocks, checkJavaScript } from "./errors";
import { readMeta } from "./meta";
import { checkOptions } from "./options";
import { collectGlobals } from "./sites";

/** An ask that nothing waits for. The other warnings about flows advise what the dialect cannot say. */
const FLOW_WARNINGS = [9105];

export function checkClaudeScript(text: ScriptText, findings: Findings, setting: UnitSetting): Unit {
  const file = parseWithinDepth(text, findings);
  if (!file) return { manifest: emptyManifest() };
  const script = typeParsed(text, file, "workflow");
  checkJavaScript(script, findings);
  const isSound = findings.errorCodes().length === 0;
  const { table, agents } = collectGlobals(script, setting.prefix, findings);
  const context = { ...script, table, findings };
  const uses = (name: string) => [...table.intrinsics.values()].some((used) => used.name === name);
  const { header, phases } = readMeta(script.body, uses("args"), findings);
  const manifest = {
    ...emptyManifest(),
    header,
    phases: [...new Set([...phases, ...table.phases.map(({ name }) => name)])],
    ...(uses("budget") && { readsBudget: true as const }),
  };
  if (!isSound) return { manifest, context };
  checkClocks(context);
  const { setup, facts } = checkOptions(context, agents, setting.library);
  return {
    manifest: { ...manifest, ...facts },
    context,
    prologue: `${HOST} = ${HOST}.claude(JSON.parse(${JSON.stringify(JSON.stringify(setup))}));`,
    flowWarnings: FLOW_WARNINGS,
  };
}
