import type { AmendPlan, PlannedStep } from "../protocol/reuse";
import { addUsage, noUsage } from "../protocol/runState";
import { formatUsage, plural } from "../protocol/wording";
import { labelled, oneLine } from "./terminal";

const LISTED = 30;
const DIFF_TIMEOUT_MS = 1000;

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
    ["Script", await scriptDiff(plan.oldSource, source)],
    ["New commands", plan.newCommands],
    ["Now allowed", plan.newPermissions],
    ["Reused", [countOf(withFate("reuse"))]],
    ["Continued", others("continue")],
    ["Runs again", others("again")],
    ["Not known yet", others("unknown")],
    ["May repeat", commands.length > 0 ? [...commands, advice] : []],
    ["Note", plan.unchanged ? ["Nothing has changed and nothing failed, so there is nothing to amend."] : []],
  ]);
  return `${rows}\n`;
}

function withReason({ label, reason }: PlannedStep): string {
  return reason ? `${oneLine(label)}: ${reason}` : oneLine(label);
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
