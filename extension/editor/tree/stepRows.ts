import { t } from "@vscode/l10n";
import type { StepState, RunState } from "../../protocol/state/runState";
import { formatUsage, plural } from "../../wording/words";
import { oneLine } from "../../wording/text";
import { joined, progressWords } from "../ui/words";
import { stepTitle } from "../../wording/runs";
import { ICONS, paged, type Row } from "./row";
import { reuseWords } from "../../wording/reuse";
import { troubleWords } from "../../wording/stepTrouble";
import { canAskAgain } from "../../protocol/state/selectors";

const STATUS_WORDS = {
  queued: t("queued"),
  running: t("running"),
  completed: t("completed"),
  failed: t("failed"),
  unfinished: t("unfinished"),
};

function statusOf(step: StepState): string {
  const { status, waitingFor, reused } = step;
  const trouble = troubleWords(step);
  if (trouble) return trouble;
  if (reused && status === "completed") return t("reused");
  if (status !== "waiting") return STATUS_WORDS[status];
  return waitingFor === "provider" ? t("waiting for provider") : t("needs you");
}

function iconOf(step: StepState): Row["icon"] {
  if (troubleWords(step)) return ICONS.partlyFailed;
  return step.status === "waiting" && step.waitingFor !== "provider" ? ICONS.needsYou : ICONS[step.status];
}

function stepRow(state: RunState, step: StepState): Row {
  const { nodeId, input, status, outcome, repairs, usage } = step;
  const isAsk = input.kind === "ask";
  const label = oneLine(stepTitle(step, state));
  const task = isAsk && state.subagents[input.actorId]?.name && oneLine(input.instructions, 80);
  const error = outcome?.ok === false && outcome.error.message;
  const repaired = repairs > 0 && plural(repairs, "repair");
  const isActive = status === "running" || status === "waiting";
  return {
    key: nodeId,
    runId: state.runId,
    subject: nodeId,
    label,
    description: joined(statusOf(step), repaired, error ? oneLine(error) : task),
    tooltip: [
      joined(label, nodeId, statusOf(step)),
      isAsk && oneLine(input.instructions, 500),
      error && oneLine(error, 500),
      reuseWords(step),
      usage.requests > 0 && joined(formatUsage(usage), step.model),
    ]
      .filter(Boolean)
      .join("\n"),
    icon: iconOf(step),
    tags: [
      isAsk && isActive && "activeAsk",
      isAsk && (isActive || status === "queued") && "openAsk",
      canAskAgain(state, step) && "answeredAsk",
    ],
    command: "dwf.showRun",
  };
}

function progressOf(state: RunState, steps: StepState[], mayGrow = false): Pick<Row, "description" | "icon"> {
  const total = steps.length;
  const done = steps.filter(({ outcome }) => outcome).length;
  const failed = steps.filter(({ status }) => status === "failed").length;
  const settledAs = failed > 0 ? "partlyFailed" : "completed";
  const openAs = state.status === "running" ? "running" : "unfinished";
  return {
    description: progressWords({ total, done, failed }),
    icon: ICONS[done < total || mayGrow ? openAs : settledAs],
  };
}

function stepRows(state: RunState, key: string, steps: StepState[]): Row[] {
  return paged({ key, runId: state.runId }, steps, {
    rowOf: (step) => stepRow(state, step),
    summarise: (page) => progressOf(state, page),
  });
}

function phaseRow(state: RunState, name: string | undefined, steps: StepState[]): Row {
  const key = `phase:${name ?? ""}`;
  const isCurrent = name === state.phase && state.status !== "completed";
  return {
    key,
    runId: state.runId,
    label: oneLine(name ?? t("Steps")),
    ...progressOf(state, steps, isCurrent),
    ...(isCurrent && state.status === "errored" && { icon: ICONS.failed }),
    children: steps.length > 0 ? () => stepRows(state, key, steps) : undefined,
  };
}

/** The phases entered so far, each with its asks and commands, then those still to come. */
export function phaseRows(state: RunState): Row[] {
  const byPhase = new Map<string | undefined, StepState[]>(
    [undefined, ...state.phases].map((name) => [name, []]),
  );
  for (const step of Object.values(state.steps))
    (byPhase.get(step.phase) ?? byPhase.get(undefined))?.push(step);
  const unphased = byPhase.get(undefined) ?? [];
  const ahead =
    state.status === "completed"
      ? []
      : (state.origin?.script.phases ?? []).filter((name) => !byPhase.has(name));
  if (byPhase.size === 1 && ahead.length === 0) return stepRows(state, "steps", unphased);
  if (unphased.length === 0) byPhase.delete(undefined);
  return [
    ...[...byPhase].map(([name, steps]) => phaseRow(state, name, steps)),
    ...ahead.map((name) => ({
      key: `phase:${name}`,
      runId: state.runId,
      label: oneLine(name),
      description: t("not started"),
      icon: ICONS.queued,
    })),
  ];
}
