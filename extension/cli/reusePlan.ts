import type { AmendPlan, Plan, PlannedStep } from "../protocol/reuse";
import { permissionWords, reasonWords, stepCounts } from "../wording/reuse";
import { addUsage, noUsage } from "../protocol/usage";
import { firstOf } from "../wording/text";
import { formatUsage } from "../wording/words";
import { labelled, plainLine } from "./terminal";

const LISTED = 30;
const someOf = (lines: string[]) => firstOf(lines, LISTED);
const DIFF_TIMEOUT_MS = 1000;
const DOUBT =
  "These changed while a command ran. If that was its work and not yours, pass --trust-command-edits.";
const LEFT_OVER =
  "A command would start on these edits, which the reused steps never saw. Pass --left-over keep or undo.";

type Row = [string, string[]];

/** What a run will reuse, and why the rest runs. */
export function describeReuse(plan: Plan): string {
  return `${labelled(reuseRows(plan, "Runs live"))}\n`;
}

function reuseRows({ steps, isWhole, isSkipped }: Plan, liveLabel: string): Row[] {
  if (isSkipped)
    return [
      [
        "Reused",
        ["not worked out, since that runs this new script's code. --plan does so, with no ask or command"],
      ],
    ];
  const listed = (fate: PlannedStep["fate"]) =>
    someOf(steps.filter((step) => step.fate === fate && !step.needsDecision).map(withReason));
  const unknown = listed("unknown");
  const commands = someOf(steps.filter((step) => step.needsDecision).map(withReason));
  const advice =
    "Each needs your decision: --rerun-commands, --keep-commands, or an answer when it is reached.";
  return [
    ["Reused", [countOf(steps.filter((step) => step.fate === "reuse"))]],
    ["Continued", listed("continue")],
    [liveLabel, listed("again")],
    ["Not known yet", unknown.length > 0 || isWhole ? unknown : ["whatever comes after those"]],
    ["May repeat", commands.length > 0 ? [...commands, advice] : []],
  ];
}

/** The same for an amend, with what is new in it. */
export async function describeAmendPlan(plan: AmendPlan): Promise<string> {
  const rows = labelled([
    ["Builds on", plan.buildsOn ? [`${plan.buildsOn}, since that run was already amended`] : []],
    ["Script", await scriptDiff(plan.oldSource, plan.newSource)],
    ["Keeps code in", plan.filledHoles.map((name) => plainLine(name))],
    ["New commands", plan.newCommands],
    ["Now allowed", plan.newPermissions.map(permissionWords)],
    ...reuseRows(plan, "Runs again"),
    [
      "Left over",
      plan.leftOver.length > 0 ? [...someOf(plan.leftOver.map((path) => plainLine(path))), LEFT_OVER] : [],
    ],
    [
      "In doubt",
      plan.doubtfulEdits ? [...someOf(plan.doubtfulEdits.paths.map((path) => plainLine(path))), DOUBT] : [],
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
export function planJson({ steps, ...rest }: Plan) {
  return {
    ...rest,
    steps: steps.map((step) => ({
      ...step,
      cause: step.reason,
      reason: step.reason && reasonWords(step.reason),
    })),
  };
}

export function amendPlanJson(plan: AmendPlan) {
  const { doubtfulEdits, newPermissions } = plan;
  return {
    ...planJson(plan),
    doubtfulEdits: doubtfulEdits && {
      paths: doubtfulEdits.paths,
      stepsIfTrusted: planJson(doubtfulEdits.ifTrusted).steps,
    },
    newPermissions: newPermissions.map(permissionWords),
  };
}

function withReason({ label, reason }: PlannedStep): string {
  return reason ? `${plainLine(label)}: ${plainLine(reasonWords(reason))}` : plainLine(label);
}

function countOf(steps: PlannedStep[]): string {
  const counts = stepCounts(steps);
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
  return firstOf(lines ?? ["rewritten"], 4 * LISTED);
}
