// One HTML file for a colleague. It has no script and fetches nothing, and its policy forbids both.
import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import type { Json } from "../../base/json";
import { clip } from "../../models/tokens";
import type { ArtifactVersion } from "../../protocol/events";
import type { FindingParts } from "../../protocol/findings";
import { isMarkdown, isPicture, otherReports, reportOf, restOf } from "../../protocol/state/outcome";
import type { StepState } from "../../protocol/state/runState";
import { latestArtifacts, netChanges } from "../../protocol/state/selectors";
import { activeMsAt } from "../../protocol/state/summary";
import { withoutLogCommands } from "../../wording/buildLogs";
import { dashboardsOf } from "../../wording/dashboardTables";
import { detailWords, itemWords, placeWords } from "../../wording/findings";
import { savingWords } from "../../wording/reuse";
import { changeWord, stepTitle } from "../../wording/runs";
import { formatBytes, formatCaching, formatCost, formatCount, formatDuration } from "../../wording/words";
import { asksOf } from "../askRecord";
import { type Content, Html, markdownRenderer, markup } from "./html";
import { graphPicture } from "./pageGraph";
import { PAGE_STYLE } from "./pageStyle";
import { type ReportSource, statusOf, valueText } from "./source";

const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const ROWS_SHOWN = 2000;
const ANSWER_BYTES = 8000;
const EMBEDDED_BYTES = 2 * 2 ** 20;

interface PageSource extends ReportSource {
  prose: (markdown: string) => Html;
}

const section = (title: string, content: Content) =>
  content && markup`<section><h2>${title}</h2>${content}</section>\n`;
const preformatted = (text: string) => markup`<pre>\n${text}</pre>`;
const sideways = (content: Html) => markup`<div class="sideways" tabindex="0">${content}</div>`;

function list(items: Json[] | undefined): Content {
  return !!items?.length && markup`<ul>${items.map((item) => markup`<li>${itemWords(item)}</li>`)}</ul>`;
}

function table<Row>(header: string[], rows: Row[], cellsOf: (row: Row) => Content[], look = ""): Content {
  if (rows.length === 0) return undefined;
  const body = rows
    .slice(0, ROWS_SHOWN)
    .map((row) => markup`<tr>${cellsOf(row).map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  const head = header.map((title) => markup`<th scope="col">${title}</th>`);
  return [
    sideways(markup`<table class="${look}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`),
    rows.length > ROWS_SHOWN &&
      markup`<p class="muted">${t("and {0} more", formatCount(rows.length - ROWS_SHOWN))}</p>`,
  ];
}

function findingOf(finding: FindingParts, { prose }: PageSource): Html {
  const { severity, place, tags, headline, code } = finding;
  const details = detailWords(finding).map(
    ([label, text]) => markup`<dt>${label}</dt><dd>${prose(text)}</dd>`,
  );
  return markup`<article class="finding ${severity}"><header>${place && markup`<code>${placeWords(place)}</code>`}
${tags.map((tag, index) => markup`<span class="tag ${index === 0 && severity}">${tag}</span>`)}</header>
<div class="headline">${prose(headline)}</div>${code && preformatted(code)}${details.length > 0 && markup`<dl>${details}</dl>`}</article>\n`;
}

function resultOf(source: PageSource): Content {
  const { state, prose } = source;
  const report = reportOf(state.value);
  const rest = restOf(state.value);
  const findings = report?.findings ?? [];
  return [
    state.error && markup`<div class="verdict">${preformatted(state.error.message)}</div>`,
    report?.verdict && markup`<div class="verdict">${prose(report.verdict)}</div>`,
    section(
      t("Findings ({0})", findings.length),
      findings.length > 0 && findings.map((each) => findingOf(each, source)),
    ),
    section(t("Verified"), list(report?.verified)),
    section(t("Not covered"), list(report?.notCovered)),
    section(
      t("Result"),
      rest !== undefined && (typeof rest === "string" ? prose(rest) : preformatted(valueText(rest))),
    ),
    section(t("Reports"), list(otherReports(state))),
  ];
}

async function contentOf(artifact: ArtifactVersion, { folder, prose, blot }: PageSource): Promise<Html> {
  const { title = artifact.artifactId, file, bytes = 0, contentType = "", sourcePath } = artifact;
  // An SVG is text, and may hold a secret as any text may.
  const isText = isMarkdown(artifact) || /^text\/|[/+](json|xml|yaml)$/.test(contentType);
  if (bytes > EMBEDDED_BYTES || !(isText || isPicture(artifact)))
    return markup`<p class="muted">${t("Not in this page: {0} ({1})", sourcePath ?? title, formatBytes(bytes))}</p>`;
  const stored = await fs.readFile(path.join(folder, file!));
  const content = isText ? Buffer.from(blot(stored.toString())) : stored;
  if (isPicture(artifact))
    return markup`<img alt="${title}" src="data:${contentType};base64,${content.toString("base64")}">`;
  return (isMarkdown(artifact) ? prose : preformatted)(content.toString());
}

/** The main one is open, and the others are folded. */
async function artifactsOf(source: PageSource): Promise<Content> {
  const files = latestArtifacts(source.state).filter(({ file }) => file);
  const [main, ...others] = await Promise.all(
    files.map(async (each) => [each.title ?? each.artifactId, await contentOf(each, source)] as const),
  );
  const folded = others.map(
    ([title, content]) => markup`<details><summary>${title}</summary>${content}</details>`,
  );
  return [main && section(...main), section(t("Artifacts"), folded.length > 0 && folded)];
}

function askCells(step: StepState, { state }: PageSource): Content[] {
  const { outcome, usage, reused } = step;
  const answer = outcome && (outcome.ok ? valueText(outcome.value ?? null) : outcome.error.message);
  const title = stepTitle(step, state);
  const status = !outcome
    ? t("unfinished")
    : !outcome.ok
      ? t("failed")
      : reused && usage.requests === 0
        ? t("reused")
        : t("done");
  return [
    answer
      ? markup`<details><summary>${title}</summary>${preformatted(clip(answer, ANSWER_BYTES))}</details>`
      : title,
    markup`<span class="tag ${step.status}">${status}</span>`,
    formatCount(usage.requests),
    formatCount(usage.tokens),
    formatCost(usage),
  ];
}

function costOf({ state }: PageSource): Content {
  const { usage } = state;
  const figures = [
    [t("Cost"), formatCost(usage)],
    [t("Requests"), formatCount(usage.requests)],
    [t("Tokens"), formatCount(usage.tokens)],
    [t("Time"), formatDuration(activeMsAt(Date.now(), state))],
  ].map(([label, figure]) => markup`<div><dt>${label}</dt><dd>${figure}</dd></div>`);
  const notes = [formatCaching(usage), savingWords(state)].filter(Boolean).join(" · ");
  return markup`<dl class="figures">${figures}</dl>${notes && markup`<p class="muted">${notes}</p>`}`;
}

export async function page(given: ReportSource): Promise<string> {
  const source = { ...given, prose: await markdownRenderer() };
  const { state } = source;
  const { name, script, args } = state.origin!;
  const asks = asksOf(state);
  const facts = [
    `${new Date(state.startedAt).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    ...new Set(asks.flatMap(({ model }) => model ?? [])),
    ...Object.entries(args).map(([key, value]) => `${key} = ${itemWords(value)}`),
  ];
  const graph = await graphPicture(source);
  const content = [
    resultOf(source),
    await artifactsOf(source),
    dashboardsOf(state).map(({ title, header, rows, items }) =>
      section(title, items.length > 0 && table(header, rows, (row) => row)),
    ),
    section(t("Changes"), list(netChanges(state).map(({ path, how }) => `${path} (${changeWord(how)})`))),
    section(t("Cost"), costOf(source)),
    section(t("Graph"), graph),
    section(
      t("Asks"),
      table(
        [t("Subagent"), t("Status"), t("Requests"), t("Tokens"), t("Cost")],
        asks,
        (step) => askCells(step, source),
        "asks",
      ),
    ),
    section(t("Script"), markup`<details><summary>${name}</summary>${preformatted(script.source)}</details>`),
  ];
  const { source: text } = markup`<!doctype html>
<html lang="${t("en")}"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">
<title>${name}</title><style>${new Html(PAGE_STYLE)}</style></head><body><main>
<h1>${name} <span class="tag ${state.status}">${statusOf(state)}</span></h1><p class="muted">${facts.join(" · ")}</p>
${content}</main></body></html>\n`;
  return withoutLogCommands(text, (character) => `&#${character.charCodeAt(0)};`);
}
