// SARIF 2.1.0, which code scanning services read.
import type { Log, Notification, Result } from "sarif";
import { version } from "../../../package.json";
import { findingsOf, SEVERITIES, type Severity } from "../../protocol/findings";
import { isPartial, reportOf } from "../../protocol/state/outcome";
import { jsonForLogs } from "../../wording/buildLogs";
import { findingWords, itemWords, placeWords } from "../../wording/findings";
import { type ReportSource, shortfallOf } from "./source";

const LEVELS: Record<Severity, Result.level> = { high: "error", medium: "warning", low: "note" };

/** In a message, `[text](address)` is a link, and braces make a placeholder. */
const message = (text: string) => ({ text: text.replaceAll("](", "] (").replace(/[{}]/g, "$&$&") });

export function sarif({ state, repositoryPath }: ReportSource): string {
  const { name, script } = state.origin!;
  const shortfall = shortfallOf(state);
  const results = (shortfall ? [] : findingsOf(state.value)).map((finding): Result => {
    const { place, severity, tags } = finding;
    const file = repositoryPath(place.path);
    const words = [file ? "" : placeWords(place), findingWords(finding)].filter(Boolean).join(": ");
    const uri = file?.toWellFormed().split("/").map(encodeURIComponent).join("/");
    const physicalLocation = { artifactLocation: { uri }, region: { startLine: place.line ?? 1 } };
    return {
      ruleId: `${name}/${severity}`,
      level: LEVELS[severity],
      message: message(words || placeWords(place)),
      locations: file ? [{ physicalLocation }] : [],
      properties: { tags: [...new Set(tags)] },
    };
  });
  const notifications: Notification[] = shortfall
    ? [{ level: "error", message: message(shortfall) }]
    : (reportOf(state.value)?.notCovered ?? []).map((item) => ({
        level: "warning",
        message: message(`Not covered: ${itemWords(item)}`),
      }));
  const rules = SEVERITIES.map((severity) => ({
    id: `${name}/${severity}`,
    shortDescription: message(`${name}: a finding of ${severity} severity`),
    fullDescription: message(script.header?.description ?? name),
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const executionSuccessful = !shortfall && !isPartial(state);
  const log: Log = {
    version: "2.1.0",
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    runs: [
      {
        tool: { driver: { name: "Dynamic Workflows", version, rules } },
        invocations: [{ executionSuccessful, toolExecutionNotifications: notifications }],
        // An empty list would say that the run looked and found nothing, and so close every open alert.
        ...(!shortfall && { results }),
      },
    ],
  };
  return `${jsonForLogs(log, 2)}\n`;
}
