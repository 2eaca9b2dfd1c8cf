import { chooseModel, splitModelId } from "../protocol/modelIds";
import { mayAsk } from "../protocol/script";
import type { RunSettings } from "../protocol/settings";
import { firstOf } from "../wording/text";
import { budgetWords, commandsOf, formatCount } from "../wording/words";
import { worktreePlanWords } from "../wording/worktrees";
import type { Launch } from "../runs/api";
import { canPrompt, type RunFlags } from "./settings";
import { labelled, plainLine, paint } from "./terminal";

/** What a run will do, for the person who approves it. */
export function describePlan(
  { name, script, args, settings, rehearsal }: Launch,
  flags: RunFlags,
  warnings: string[] = [],
): string {
  const paid = !rehearsal && mayAsk(script);
  const ifPaid = (...lines: string[]) => (paid ? lines : []);
  const { model, concurrency } = settings;
  const named = script.models.map((written) => {
    const { id } = chooseModel(written, settings)!;
    return id === splitModelId(written).id ? written : `${written} → ${id}`;
  });
  const commands = commandsOf(script);
  const title = [paint("bold", plainLine(name)), plainLine(script.header?.description ?? "", 200)];
  const rows = labelled([
    ["Rehearsal", rehearsal ? ["No model is asked and no command runs. Answers are samples."] : []],
    ["Phases", script.phases.map((phase, index) => `${index + 1}. ${plainLine(phase)}`)],
    ["Args", Object.entries(args).map(([key, value]) => `${key} = ${plainLine(JSON.stringify(value), 200)}`)],
    ["Workflows", script.workflows ? [plainLine(script.workflows.join(", "))] : []],
    ["Commands", commands.length > 0 ? commands : ["none"]],
    ["Worktrees", [worktreePlanWords(script) ?? []].flat()],
    ["Model", ifPaid([...(model ? [model] : []), ...named].join(", ") || "none chosen")],
    ["Subagents", ifPaid(...describePermissions(settings, flags))],
    ["Budget", ifPaid(`${budgetWords(settings)}; ${formatCount(concurrency)} at once`)],
    ["Delivers", script.artifacts.map(({ id, kind, title }) => `${plainLine(title ?? id)} (${kind})`)],
    ["Warning", warnings],
  ]);
  return `${title.filter(Boolean).join(": ")}\n${rows}\n`;
}

function describePermissions(
  { readOnly, allowedCommands, externalTools }: RunSettings,
  flags: RunFlags,
): string[] {
  const otherwise = canPrompt(flags) ? "need your yes" : "are refused, as there is nobody to ask";
  return [
    readOnly ? "may read this folder, and change nothing" : "may read and edit files in this folder",
    ...(allowedCommands.length > 0 ? [`may run ${allowedCommands.join(", ")}`] : []),
    ...(externalTools.length > 0
      ? [`may call, without asking, ${firstOf(externalTools, 30).join(", ")}`]
      : []),
    `${allowedCommands.length > 0 ? "other " : ""}commands, secrets, protected files and paths outside it ${otherwise}`,
  ];
}
