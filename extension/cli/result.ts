import type { FindingParts } from "../protocol/findings";
import { reportOf, restOf } from "../protocol/state/outcome";
import type { Json } from "../base/json";
import type { Dashboard } from "../wording/dashboardTables";
import { findingWords, itemWords, placeWords } from "../wording/findings";
import { formatCount } from "../wording/words";
import { indented, paint, plain, plainLine, table } from "./terminal";

const SEVERITY_COLOUR = { high: "red", medium: "yellow", low: "cyan" } as const;
const ROWS_SHOWN = 50;
const CELL_LENGTH = 80;

function describeFinding(finding: FindingParts): string {
  const { place, tags, severity, code } = finding;
  const heading = [
    place && paint("bold", plainLine(placeWords(place), 400)),
    tags.length > 0 && paint(SEVERITY_COLOUR[severity], plainLine(tags.join(", "))),
  ].filter(Boolean);
  const words = indented(findingWords(finding));
  if (heading.length === 0) return `- ${words.trimStart()}`;
  return [heading.join("  "), code && paint("dim", `  | ${plainLine(code, 160)}`), words]
    .filter(Boolean)
    .join("\n");
}

function list(title: string, items: Json[]): string {
  const lines = items.map((item) => `  - ${indented(itemWords(item), 4).trimStart()}`);
  return items.length > 0 ? [paint("bold", title), ...lines].join("\n") : "";
}

/** What a script returned. A report is laid out, and anything else is text or JSON. */
export function describeResult(value: Json | undefined): string {
  const { verdict = "", findings = [], verified = [], notCovered = [] } = reportOf(value) ?? {};
  const rest = restOf(value);
  const other =
    rest === undefined ? "" : typeof rest === "string" ? rest : JSON.stringify(rest, undefined, 2);
  const parts = [
    plain(verdict),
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
