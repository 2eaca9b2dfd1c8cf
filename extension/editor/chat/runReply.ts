import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { failuresOf } from "../../app/tools/runText";
import { type Json } from "../../base/json";
import { splitReferences } from "../../protocol/fileReferences";
import type { FindingParts } from "../../protocol/findings";
import type { FileReference } from "../../protocol/panels/messages";
import { otherReports, mainArtifact, reportOf } from "../../protocol/state/outcome";
import type { RunState } from "../../protocol/state/runState";
import { openHoles, canResume } from "../../protocol/state/selectors";
import { summarise } from "../../protocol/state/summary";
import { dashboardsOf } from "../../wording/dashboardTables";
import { gist } from "../../wording/gist";
import { formatCount, formatUsage, plural, statusWords } from "../../wording/words";
import { referencedUri } from "../panels/openReference";
import type { LocatedRun } from "../services";
import { causeWords, elapsedWords, joined, startWords } from "../ui/words";
import { inert, type Turn, withoutImages } from "./turn";

const ITEMS_SHOWN = 10;
const ROWS_SHOWN = 5;
const BLOCK_CHARACTERS = 6000;

/** Markdown, with the places in it that should be links. */
type Paragraph = (string | FileReference)[];

function list(title: string, items: Paragraph[]): Paragraph {
  if (items.length === 0) return [];
  const lines = items.slice(0, ITEMS_SHOWN).flatMap((item) => ["\n- ", ...item]);
  if (items.length > ITEMS_SHOWN)
    lines.push(`\n${t("- and {0} more, in the run view", formatCount(items.length - ITEMS_SHOWN))}`);
  return [`**${title}** (${formatCount(items.length)})\n`, ...lines];
}

function plainList(title: string, items: Json[]): Paragraph {
  return list(
    title,
    items.map((item, at) => (at < ITEMS_SHOWN ? [inert(gist(item, 400), 400)] : [])),
  );
}

function findingLine({ headline, tags, place, details }: FindingParts): Paragraph {
  const label = tags.length > 0 ? `**${inert(tags.join(", "))}** ` : "";
  return [label, ...(place ? [place, " "] : []), inert(headline || gist(details, 400), 400)];
}

function cut(text: string): string {
  return text.length > BLOCK_CHARACTERS ? `${text.slice(0, BLOCK_CHARACTERS).toWellFormed()}…` : text;
}

/** A model's own Markdown. Its places become links, except in code. */
function prose(markdown: string): Paragraph {
  const text = withoutImages(cut(markdown));
  const isFenceOpen = (text.match(/^ {0,3}```/gm)?.length ?? 0) % 2 === 1;
  const pieces = (isFenceOpen ? `${text}\n\`\`\`` : text).split(
    /(```[^]*?```|`[^`\n]*`|\[[^\]\n]*\]\([^)\n]*\))/,
  );
  return pieces.flatMap((piece, at) => (at % 2 === 1 ? [piece] : splitReferences(piece)));
}

function block(value: Json): Paragraph {
  const text = cut(JSON.stringify(value, undefined, 2));
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [`${fence}json\n${text}\n${fence}`];
}

function resultOf(value: Json | undefined): Paragraph[] {
  if (value === undefined) return [];
  const report = reportOf(value);
  if (!report) return [typeof value === "string" ? prose(value) : block(value)];
  const { verdict = "", findings = [], verified, notCovered, rest } = report;
  return [
    prose(verdict),
    list(t("Findings"), findings.map(findingLine)),
    plainList(t("Not covered"), notCovered),
    plainList(t("Verified"), verified),
    plainList(
      t("Also returned"),
      Object.entries(rest).map(([key, part]) => ({ [key]: part })),
    ),
  ];
}

/** Each as it stands now, and not the history of reports that led there. */
function dashboardTables(state: RunState): Paragraph[] {
  const line = (cells: string[]) => `| ${cells.map((cell) => inert(cell, 80)).join(" | ")} |`;
  return dashboardsOf(state)
    .filter(({ items }) => items.length > 0)
    .map(({ title, header, rows, artifact }) => {
      const shown = artifact.kind === "chart" ? rows.slice(-ROWS_SHOWN) : rows.slice(0, ROWS_SHOWN);
      const count =
        shown.length < rows.length ? ` (${t("{0} of {1}", shown.length, formatCount(rows.length))})` : "";
      const table = [header, header.map(() => "---"), ...shown].map(line).join("\n");
      return [`**${inert(title)}**${count}\n\n${table}`];
    });
}

function write(turn: Turn, folder: vscode.WorkspaceFolder, paragraph: Paragraph): void {
  if (!paragraph.some(Boolean)) return;
  for (const part of paragraph) {
    if (typeof part === "string") {
      if (part) turn.stream.markdown(part);
      continue;
    }
    const { path, line } = part;
    const uri = referencedUri(folder, path);
    const words = line ? `${path}:${line}` : path;
    if (!uri) turn.stream.markdown(inert(words));
    else turn.stream.anchor(line ? new vscode.Location(uri, new vscode.Position(line - 1, 0)) : uri, words);
  }
  turn.stream.markdown("\n\n");
}

/** A run's state as a chat reply, which later requests to any participant can then refer to. */
export function replyWithRun(turn: Turn, { folder }: LocatedRun, state: RunState): void {
  const summary = summarise(state);
  const { runId, name, status, phase, asks, usage, needsYou } = summary;
  const facts = joined(
    asks.total > 0 && t("{0} of {1} done", formatCount(asks.done), plural(asks.total, "ask")),
    // The headline counts them when there are any.
    asks.total > 0 && asks.failed === 0 && t("none failed"),
    usage.requests > 0 && formatUsage(usage),
    elapsedWords(summary),
    t("started {0}", startWords(summary.startedAt)),
  );
  const waiting = [
    ...state.questions.map(({ question }) => question),
    ...state.permissionRequests.map(({ subject }) => t("Permission for {0}", subject)),
    ...openHoles(state).map((hole) => t('The step "{0}"', hole.name)),
  ];
  const paragraphs = [
    [
      `**${inert(name)}**: ${joined(inert(statusWords(summary)), status === "running" && phase && inert(phase))}  \n${facts}`,
    ],
    [state.error ? inert(causeWords(state), 1000) : ""],
    plainList(t("Waiting for you"), waiting),
    ...resultOf(state.value),
    ...dashboardTables(state),
    plainList(t("Reports"), otherReports(state)),
    plainList(t("Failures"), failuresOf(state)),
  ];
  for (const paragraph of paragraphs) write(turn, folder, paragraph);
  const artifact = mainArtifact(state);
  if (needsYou > 0) turn.button(t("Answer"), "dwf.answer", runId);
  if (canResume(summary)) turn.button(t("Resume"), "dwf.resumeRun", runId);
  if (artifact?.file) turn.button(t("Open Artifact"), "dwf.openArtifact", runId, artifact.artifactId);
  turn.button(t("Show Run"), "dwf.showRun", runId);
}
