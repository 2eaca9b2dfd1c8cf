import { type FindingParts, resultParts } from "../protocol/findings";
import type { Json } from "../base/json";
import type { Dashboard } from "../wording/dashboardTables";
import { findingWords, itemWords, placeWords } from "../wording/findings";
import { formatCount } from "../wording/words";
import { indented, paint, plain, plainLine, table } from "./terminal";

const SEVERITY_COLOUR = { high: "red", medium: "yellow", low: "cyan" } as const;
const ROWS_SHOWN = 50;
const CELL_LENGTH = 80;

function describeFinding(finding: FindingParts): string {
  const { place, tags, severity } = finding;
  const heading = [
    place && paint("bold", plainLine(placeWords(place), 400)),
    tags.length > 0 && paint(SEVERITY_COLOUR[severity], plainLine(tags.join(", "))),
  ].filter(Boolean);
  const words = findingWords(finding);
  return heading.length > 0
    ? `${heading.join("  ")}\n${indented(words)}`
    : `- ${indented(words).trimStart()}`;
}

function list(title: string, items: Json[]): string {
  const lines = items.map((item) => `  - ${indented(itemWords(item), 4).trimStart()}`);
  return items.length > 0 ? [paint("bold", title), ...lines].join("\n") : "";
}

/** What a script returned. A report is laid out, and anything else is text or JSON. */
export function describeResult(value: Json | undefined): string {
  const { conclusion = "", findings, verified, notCovered, rest } = resultParts(value);
  const other =
    rest === undefined ? "" : typeof rest === "string" ? rest : JSON.stringify(rest, undefined, 2);
  const parts = [
    plain(conclusion),
    ...findings.map(describeFinding),
    list("Verified", verified),
    list("Not covered", notCovered),
    plain(other),
  ];
  return parts.filter(Boolean).join("\n\n") || (typeof value === "object" ? "No findings." : "");
}

export function describeDashboard({ title, header, rows, items }: Dashboard): string {
  const heading = paint("bold", plainLine(title));
  if (items.length === 0) return `${heading}\nNothing has been reported to it.`;
  const cells = (row: string[]) => row.map((cell) => plainLine(cell, CELL_LENGTH));
  const more = rows.length - ROWS_SHOWN;
  return [
    heading,
    table(cells(header), rows.slice(0, ROWS_SHOWN).map(cells)),
    ...(more > 0 ? [paint("dim", `(${formatCount(more)} more: see --format markdown)`)] : []),
  ].join("\n");
}
