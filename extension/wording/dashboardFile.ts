import type { Json } from "../base/json";
import type { ArtifactVersion } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import { currentState } from "./dashboardTables";

/** Nothing is rounded or cut short, since a file is for working with. */
function wholeText(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(wholeText).join(", ");
  if (value === undefined || value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function csvCell(text: string): string {
  // A spreadsheet would run such a text as a formula.
  const inert = /^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** CSV has the rows that the dashboard shows now, and JSON every item that was reported to it. */
export function dashboardFile(state: RunState, artifact: ArtifactVersion, format: "csv" | "json"): string {
  const items = state.reports.flatMap(({ item, artifactId }) =>
    artifactId === artifact.artifactId ? [item] : [],
  );
  if (format === "json") return `${JSON.stringify(items, undefined, 2)}\n`;
  const { header, rows } = currentState(artifact, items, wholeText);
  // Without the byte order mark, Excel misreads any text that is not ASCII.
  return `\uFEFF${[header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}
