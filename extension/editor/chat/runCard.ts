import { failuresOf, valueText } from "../../authoring/runText";
import { canonicalJson, isJsonObject, type Json } from "../../protocol/json";
import type { RunState } from "../../protocol/runState";
import { summarise } from "../../protocol/summary";
import { formatCount, formatUsage, plural, statusWords } from "../../protocol/wording";
import { isResumable } from "../tree/card";
import { elapsedWords, joined, latestArtifacts } from "../words";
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
    lines.push(`- and ${formatCount(items.length - ITEMS_SHOWN)} more, in the run view`);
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
    list("Findings", [findings].flat()),
    list("Verified", [verified].flat()),
    list("Not covered", [notCovered].flat()),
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
export function showRunCard(turn: Turn, state: RunState): void {
  const summary = summarise(state);
  const { runId, name, status, phase, asks, usage, needsYou } = summary;
  const facts = joined(
    asks.total > 0 && `${formatCount(asks.done)} of ${plural(asks.total, "ask")} done`,
    // The headline counts them when there are any.
    asks.total > 0 && asks.failed === 0 && "none failed",
    usage.requests > 0 && formatUsage(usage),
    elapsedWords(summary),
  );
  const waiting = [
    ...state.questions.map(({ question }) => question),
    ...state.permissionRequests.map(({ subject }) => `Permission for ${subject}`),
    ...state.holes.map((hole) => `The step "${hole.name}"`),
  ];
  const paragraphs = [
    `**${inert(name)}**: ${joined(statusWords(summary), status === "running" && phase && inert(phase))}  \n${facts}`,
    state.error ? inert(state.error.message, 1000) : "",
    list("Waiting for you", waiting),
    ...resultOf(state.value),
    list("Reports", reportsBeside(state)),
    list("Failures", failuresOf(state)),
  ];
  turn.say(paragraphs.filter(Boolean).join("\n\n"));
  const [artifact] = latestArtifacts(state);
  if (needsYou > 0) turn.button("Answer", "dwf.answer", runId);
  if (isResumable(summary)) turn.button("Resume", "dwf.resumeRun", runId);
  if (artifact) turn.button("Open Artifact", "dwf.openArtifact", runId, artifact.artifactId);
  turn.button("Show Run", "dwf.showRun", runId);
}
