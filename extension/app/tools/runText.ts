// Runs and saved workflows in words for a model.
import { clip } from "../../models/tokens";
import { Refusal } from "../../protocol/errors";
import type { Json } from "../../base/json";
import { netCommandChanges, vanishedWork } from "../../protocol/state/commandChanges";
import { pathsOf, type RunState } from "../../protocol/state/runState";
import { type RunSummary, summarise } from "../../protocol/state/summary";
import { formatUsage, statusWords, waitWords } from "../../wording/words";
import type { SavedWorkflow } from "../saved/library";
import { failedSteps, leftOversToOffer, openHoles } from "../../protocol/state/selectors";
import { branchesOf, leftWorktrees } from "../../protocol/state/worktrees";
import type { Forecast } from "../../protocol/forecast";
import type { Budget } from "../../protocol/settings";
import { forecastRows } from "../../wording/forecast";
import { inEnglish } from "../../wording/language";
import { stepTitle } from "../../wording/runs";
import { dashboardsOf } from "../../wording/dashboardTables";
import { type AskRecord, asksOf, transcriptParts } from "../askRecord";
import { argsSignature } from "../scripts/scriptFacts";
import { refusedWords } from "../../wording/refusals";
import { savingWords } from "../../wording/reuse";

/** Agent mode swaps a tool result of 8 KiB or more for the path of a file. */
export const RESULT_BYTES = 7800;
const PAGE_BYTES = 7500;

export const valueText = (value: Json) => (typeof value === "string" ? value : JSON.stringify(value));

export function failuresOf(state: RunState): string[] {
  return failedSteps(state).map((step) => `${stepTitle(step, state)}: ${step.message}`);
}

const PARTS = {
  questions: ({ questions }: RunState) =>
    questions.map(({ questionId, question, context, suggestions }) =>
      JSON.stringify({ question_id: questionId, question, context, suggestions }),
    ),
  holes: (state: RunState) =>
    openHoles(state).map(({ holeId, name, prompt }) =>
      JSON.stringify({ hole_id: holeId, name, prompt, returns: state.origin?.script.schemas[holeId] }),
    ),
  result: ({ value }: RunState) => (value === undefined ? [] : [valueText(value)]),
  failures: failuresOf,
  reports: ({ reports }: RunState) => reports.map(({ item }) => JSON.stringify(item)),
  dashboards: (state: RunState) =>
    dashboardsOf(state).map(({ title, header, rows }) =>
      [`# ${title}`, ...[header, ...rows].map((row) => row.join(" | "))].join("\n"),
    ),
  asks: (state: RunState) =>
    asksOf(state).map((step) => `${step.nodeId} ${stepTitle(step, state)}: ${step.status}`),
  script: ({ origin }: RunState) => [origin?.script.source ?? ""],
};
export type RunPart = keyof typeof PARTS;

export function runLine(summary: RunSummary): string {
  const { runId, name, asks, usage } = summary;
  const facts = `${asks.done} of ${asks.total} asks done, ${asks.failed} failed, ${formatUsage(usage)}`;
  return `${runId} ${JSON.stringify(name.slice(0, 80))}: ${statusWords(summary)}; ${facts}`;
}

export function forecastText(forecast: Forecast, budget: Budget): string[] {
  return inEnglish(() => forecastRows(forecast, budget)).flatMap(([label, lines]) =>
    lines.length > 0 ? [clip(`${label}: ${lines.join("\n  ")}`, 1200)] : [],
  );
}

function overview(state: RunState): string {
  const { origin, error, phase, phases, subagents, artifacts, changes, permissionRequests, logs } = state;
  const summary = summarise(state);
  const row = (label: string, items: (string | undefined)[]) => {
    const text = [...new Set(items)].filter(Boolean).join("; ");
    return text ? [`${label}: ${clip(text, 400)}`] : [];
  };
  return [
    runLine(summary),
    ...row("Waiting", [summary.providerWait && waitWords(summary.providerWait, Date.now())]),
    ...row("Reused", [savingWords(state)]),
    ...row("Script", [origin?.scriptPath]),
    ...row("Error", [
      error && `${error.code}${error.line ? ` at line ${error.line}` : ""}: ${error.message}`,
    ]),
    ...(state.forecast ? forecastText(state.forecast, state.settings) : []),
    ...row(
      "Phases",
      phases.map((name) => (name === phase ? `${name} (latest)` : name)),
    ),
    ...row(
      "Subagents",
      Object.values(subagents).map(({ name }) => name),
    ),
    ...row(
      "Artifacts",
      artifacts.map(({ title, artifactId }) => title ?? artifactId),
    ),
    ...row(
      "Files edited",
      changes.map(({ path }) => path),
    ),
    ...row("Subagents were not allowed to", state.refused.map(refusedWords)),
    ...row(
      `Worktrees with changes that are not in the workspace, which the user can merge from the run's view or with "dwf merge"`,
      leftWorktrees(state).map(({ name, changes }) => `${name} (${pathsOf(changes).join(", ")})`),
    ),
    ...row("Branches added to the repository", branchesOf(state)),
    ...row("Left over from earlier runs", leftOversToOffer(state)),
    ...row("Changed while commands ran", pathsOf(netCommandChanges(state))),
    ...row(
      `Tell the user that uncommitted work vanished, and that the run's Changes tab or "dwf undo --commands" restores it`,
      vanishedWork(state).map(({ path, command }) => `${path} (${command})`),
    ),
    ...row(
      "Waiting for a permission that only the user can give",
      permissionRequests.map(({ subject }) => subject),
    ),
    ...row(
      "Latest logs",
      logs.slice(-3).map(({ message }) => message),
    ),
  ].join("\n");
}

/** The parts share the room: what a short one leaves goes to the longer ones. */
export function runText(state: RunState): string {
  const head = inEnglish(() => overview(state));
  const parts = (["questions", "holes", "result", "failures", "reports"] as const)
    .map((name) => ({ name, items: PARTS[name](state), shown: "" }))
    .filter(({ items }) => items.length > 0)
    .map((part) => ({ ...part, text: part.items.join("\n") }));
  let room = RESULT_BYTES - Buffer.byteLength(head) - parts.length * 150;
  for (const [index, part] of parts.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    part.shown = clip(part.text, Math.floor(room / (parts.length - index)));
    room -= Buffer.byteLength(part.shown);
  }
  const sections = parts.map(({ name, items, text, shown }) => {
    const count = name === "result" ? "" : ` (${items.length})`;
    return `## ${name}${count}${shown === text ? "" : `, cut short: ask for the part "${name}"`}\n${shown}`;
  });
  return [head, ...sections].join("\n\n");
}

export function runPartText(state: RunState, part: RunPart, page?: number): string {
  return pageOf(part, inEnglish(() => PARTS[part](state)).join("\n"), page);
}

/** Its answer comes first, so that the first page has it. */
export function askText({ step: { nodeId, outcome, status }, transcript }: AskRecord, page?: number): string {
  const answer = !outcome
    ? `None: it is ${status}.`
    : outcome.ok
      ? valueText(outcome.value ?? null)
      : `It failed: ${outcome.error.message}`;
  const parts = [["Answer", answer], ...transcriptParts(transcript)];
  return pageOf(nodeId, parts.map(([heading, text]) => `## ${heading}\n${text}`).join("\n"), page);
}

function pageOf(part: string, whole: string, page = 1): string {
  const bytes = Buffer.from(whole);
  const pages = Math.max(1, Math.ceil(bytes.length / PAGE_BYTES));
  if (page > pages) throw new Refusal(`The last page of "${part}" is ${pages}.`);
  const pageEdge = (offset: number): number =>
    // A UTF-8 continuation byte: the middle of a character.
    (bytes[offset] ?? 0) >> 6 === 0b10 ? pageEdge(offset - 1) : offset;
  const text = bytes.toString("utf8", pageEdge((page - 1) * PAGE_BYTES), pageEdge(page * PAGE_BYTES));
  return `${part}, page ${page} of ${pages}:\n${text || "(none)"}`;
}

export function savedText(workflows: SavedWorkflow[]): string {
  const lines = workflows.map(({ name, scope, path, header, problem, hidden }) => {
    const title = `${name} (${scope}${hidden ? ", hidden by the project's" : ""})`;
    if (problem) return `${title} is broken. ${path}: ${problem}`;
    const meanings = Object.entries(header?.args ?? {}).map(
      ([arg, { description }]) => description && `${arg}: ${description}`,
    );
    const use = header?.whenToUse && `Use: ${header.whenToUse}`;
    const facts = [header?.description, use, `Args: ${argsSignature(header) || "none"}`, ...meanings];
    return `${title}: ${facts.filter(Boolean).join(" | ")}`;
  });
  const share = Math.floor(RESULT_BYTES / lines.length) - 50;
  if (share < 100 && Buffer.byteLength(lines.join("\n")) > RESULT_BYTES)
    return `There are too many to describe. Their names:\n${workflows.map(({ name }) => name).join(" ")}`;
  return lines.map((line) => clip(line, Math.max(100, share))).join("\n") || "No workflow is saved.";
}
