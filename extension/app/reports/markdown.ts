// For a job's summary, or a comment on a pull request.
import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import type { Json } from "../../base/json";
import type { FindingParts } from "../../protocol/findings";
import { isMarkdown, otherReports, reportOf, restOf } from "../../protocol/state/outcome";
import { failedSteps, latestArtifacts } from "../../protocol/state/selectors";
import { dashboardsOf, type TextTable } from "../../wording/dashboardTables";
import { detailWords, itemWords, placeWords } from "../../wording/findings";
import { fencedText, inlineText, proseText } from "../../wording/markdownText";
import { stepTitle } from "../../wording/runs";
import { type ReportSource, spendingOf, statusOf, valueText } from "./source";

const section = (title: string, blocks: string[]) =>
  blocks.length > 0 ? [`### ${inlineText(title)}`, ...blocks] : [];

function table({ header, rows }: TextTable): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  return [header.map(inlineText), header.map(() => "---"), ...rows.map((row) => row.map(inlineText))]
    .map(line)
    .join("\n");
}

function findingBlocks(finding: FindingParts): string[] {
  const { place, tags, headline, code } = finding;
  const heading = [place && placeWords(place), tags.join(", ")].filter(Boolean).join(" · ");
  return [
    heading ? `#### ${inlineText(heading)}` : "---",
    proseText(headline),
    code ? fencedText(code) : "",
    ...detailWords(finding).map(([label, text]) => `**${inlineText(label) || "–"}**: ${proseText(text)}`),
  ];
}

export async function markdown(source: ReportSource): Promise<string> {
  const { state, blot, folder } = source;
  const { value, error } = state;
  const report = reportOf(value);
  const rest = restOf(value);
  const list = (items: Json[] = []) =>
    items.length > 0 ? [items.map((item) => `- ${inlineText(itemWords(item))}`).join("\n")] : [];
  const documents = latestArtifacts(state)
    .filter((artifact) => artifact.file && isMarkdown(artifact))
    .map(async ({ title, artifactId, file }) => {
      const text = await fs.readFile(path.join(folder, file!), "utf8");
      return section(title ?? artifactId, [fencedText(blot(text), "markdown")]);
    });
  const findings = report?.findings ?? [];
  const blocks = [
    `## ${inlineText(t("{0}: {1}", state.origin!.name, statusOf(state)))}`,
    proseText(error?.message ?? report?.verdict ?? ""),
    ...section(t("Findings ({0})", findings.length), findings.flatMap(findingBlocks)),
    ...section(t("Verified"), list(report?.verified)),
    ...section(t("Not covered"), list(report?.notCovered)),
    ...section(
      t("Failures"),
      list(failedSteps(state).map((step) => `${stepTitle(step, state)}: ${step.message}`)),
    ),
    ...section(
      t("Result"),
      rest === undefined ? [] : [fencedText(valueText(rest), typeof rest === "string" ? "text" : "json")],
    ),
    ...section(t("Reports"), list(otherReports(state))),
    ...dashboardsOf(state).flatMap((dashboard) =>
      section(dashboard.title, dashboard.items.length > 0 ? [table(dashboard)] : []),
    ),
    ...(await Promise.all(documents)).flat(),
    `_${inlineText(spendingOf(state).join(" · "))}_`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
