import type { AmendPlan, PlannedStep } from "../protocol/reuse";
import { permissionWords, reasonWords } from "../wording/reuse";
import { addUsage, noUsage } from "../protocol/usage";
import { formatUsage, plural } from "../wording/words";
import { labelled, plainLine } from "./terminal";

const LISTED = 30;
const DIFF_TIMEOUT_MS = 1000;
const DOUBT =
  "These changed while a command ran. If that was its work and not yours, pass --trust-command-edits.";

/** What an amend will reuse, and why the rest runs again. */
export async function describeAmendPlan(plan: AmendPlan, source: string): Promise<string> {
  const withFate = (...fates: PlannedStep["fate"][]) =>
    plan.steps.filter((step) => fates.includes(step.fate));
  const isCommand = (step: PlannedStep) => step.kind === "command";
  const others = (fate: PlannedStep["fate"]) =>
    capped(
      withFate(fate)
        .filter((step) => !isCommand(step))
        .map(withReason),
    );
  const commands = withFate("again", "unknown").filter(isCommand).map(withReason);
  const advice = "Each needs your word: --rerun-commands, --keep-commands, or an answer when it is reached.";
  const rows = labelled([
    ["Builds on", plan.buildsOn ? [`${plan.buildsOn}, since that run was already amended`] : []],
    ["Script", await scriptDiff(plan.oldSource, source)],
    ["New commands", plan.newCommands],
    ["Now allowed", plan.newPermissions.map(permissionWords)],
    ["Reused", [countOf(withFate("reuse"))]],
    ["Continued", others("continue")],
    ["Runs again", others("again")],
    ["Not known yet", others("unknown")],
    ["May repeat", commands.length > 0 ? [...commands, advice] : []],
    [
      "In doubt",
      plan.doubtfulEdits ? [...capped(plan.doubtfulEdits.paths.map((path) => plainLine(path))), DOUBT] : [],
    ],
    [
      "Stops",
      plan.live && !plan.unchanged ? [`${plan.buildsOn ?? "the earlier run"}, which is still running`] : [],
    ],
    ["Note", plan.unchanged ? ["Nothing has changed and nothing failed, so there is nothing to amend."] : []],
  ]);
  return `${rows}\n`;
}

/** Each reason is there as data, in `cause`, and in words. */
export function amendPlanJson({ steps, doubtfulEdits, newPermissions, ...rest }: AmendPlan) {
  const worded = (step: PlannedStep) => ({
    ...step,
    cause: step.reason,
    reason: step.reason && reasonWords(step.reason),
  });
  return {
    ...rest,
    steps: steps.map(worded),
    doubtfulEdits: doubtfulEdits && {
      ...doubtfulEdits,
      stepsIfTrusted: doubtfulEdits.stepsIfTrusted.map(worded),
    },
    newPermissions: newPermissions.map(permissionWords),
  };
}

function withReason({ label, reason }: PlannedStep): string {
  return reason ? `${plainLine(label)}: ${plainLine(reasonWords(reason))}` : plainLine(label);
}

function capped(lines: string[], limit = LISTED): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), `and ${lines.length - limit} more`] : lines;
}

function countOf(steps: PlannedStep[]): string {
  const counts = (["ask", "read", "command"] as const).flatMap((kind) => {
    const count = steps.filter((step) => step.kind === kind).length;
    return count > 0 ? [plural(count, kind)] : [];
  });
  const saved = steps.map((step) => step.usage).reduce(addUsage, noUsage());
  return (counts.join(", ") || "nothing") + (saved.requests > 0 ? `, which saves ${formatUsage(saved)}` : "");
}

async function scriptDiff(before: string, after: string): Promise<string[]> {
  if (before === after) return ["the same"];
  const { structuredPatch } = await import("diff");
  const options = { context: 1, stripTrailingCr: true, timeout: DIFF_TIMEOUT_MS };
  const patch = structuredPatch("", "", before, after, "", "", options);
  const lines = patch?.hunks.flatMap((hunk) => [
    `line ${hunk.newStart}:`,
    ...hunk.lines.filter((line) => !line.startsWith("\\")),
  ]);
  return capped(lines ?? ["rewritten"], 4 * LISTED);
}
