import { t } from "@vscode/l10n";
import { failuresOf, valueText } from "../../app/tools/runText";
import { canonicalJson, isJsonObject, type Json } from "../../base/json";
import type { RunState } from "../../protocol/state/runState";
import { openHoles, latestArtifacts, canResume } from "../../protocol/state/selectors";
import { summarise } from "../../protocol/state/summary";
import { formatCount, formatUsage, plural, statusWords } from "../../wording/words";
import { causeWords, elapsedWords, joined } from "../ui/words";
import { inert, type Turn } from "./turn";

const ITEMS_SHOWN = 20;
const BLOCK_CHARACTERS = 6000;

function itemText(item: Json): string {
  if (!isJsonObject(item)) return valueText(item);
  return joined(...Object.entries(item).map(([key, value]) => `${key}: ${valueText(value)}`));
}

function list(title: string, items: Json[]): string {
  const lines = items.slice(0, ITEMS_SHOWN).map((item) => `- ${inert(itemText(item), 400)}`);
  if (items.length > ITEMS_SHOWN)
    lines.push(t("- and {0} more, in the run view", formatCount(items.length - ITEMS_SHOWN)));
  return items.length > 0 ? `**${title}** (${formatCount(items.length)})\n\n${lines.join("\n")}` : "";
}

function block(value: Json): string {
  const whole = typeof value === "string" ? value : JSON.stringify(value, undefined, 2);
  const text =
    whole.length > BLOCK_CHARACTERS ? `${whole.slice(0, BLOCK_CHARACTERS).toWellFormed()}…` : whole;
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${typeof value === "string" ? "text" : "json"}\n${text}\n${fence}`;
}

function resultOf(value: Json | undefined): string[] {
  if (value === undefined) return [];
  if (!isJsonObject(value) || typeof value.conclusion !== "string") return [block(value)];
  const { conclusion, findings = [], verified = [], notCovered = [], ...rest } = value;
  return [
    inert(conclusion, 2000),
    list(t("Findings"), [findings].flat()),
    list(t("Verified"), [verified].flat()),
    list(t("Not covered"), [notCovered].flat()),
    Object.keys(rest).length > 0 ? block(rest) : "",
  ];
}

/** A script often reports each finding and returns them all too. */
function reportsBeside({ reports, value }: RunState): Json[] {
  const findings = new Set([isJsonObject(value) ? value.findings : []].flat().map(canonicalJson));
  return reports
    .map(({ item }) => item)
    .filter((item) => findings.size === 0 || !findings.has(canonicalJson(item)));
}

/** A run's state as a chat reply, which later requests to any participant can then refer to. */
export function replyWithRun(turn: Turn, state: RunState): void {
  const summary = summarise(state);
  const { runId, name, status, phase, asks, usage, needsYou } = summary;
  const facts = joined(
    asks.total > 0 && t("{0} of {1} done", formatCount(asks.done), plural(asks.total, "ask")),
    // The headline counts them when there are any.
    asks.total > 0 && asks.failed === 0 && t("none failed"),
    usage.requests > 0 && formatUsage(usage),
    elapsedWords(summary),
  );
  const waiting = [
    ...state.questions.map(({ question }) => question),
    ...state.permissionRequests.map(({ subject }) => t("Permission for {0}", subject)),
    ...openHoles(state).map((hole) => t('The step "{0}"', hole.name)),
  ];
  const paragraphs = [
    `**${inert(name)}**: ${joined(statusWords(summary), status === "running" && phase && inert(phase))}  \n${facts}`,
    state.error ? inert(causeWords(state), 1000) : "",
    list(t("Waiting for you"), waiting),
    ...resultOf(state.value),
    list(t("Reports"), reportsBeside(state)),
    list(t("Failures"), failuresOf(state)),
  ];
  turn.say(paragraphs.filter(Boolean).join("\n\n"));
  const [artifact] = latestArtifacts(state);
  if (needsYou > 0) turn.button(t("Answer"), "dwf.answer", runId);
  if (canResume(summary)) turn.button(t("Resume"), "dwf.resumeRun", runId);
  if (artifact) turn.button(t("Open Artifact"), "dwf.openArtifact", runId, artifact.artifactId);
  turn.button(t("Show Run"), "dwf.showRun", runId);
}
