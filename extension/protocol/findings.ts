// Reads the findings out of any workflow's result. Every view of findings starts here, so that they agree.
import { isJsonObject, type Json, type JsonObject } from "../base/json";
import { placeOf } from "./fileReferences";
import type { FileReference } from "./panels/messages";

/** From the least to the most severe. */
export const SEVERITIES = ["low", "medium", "high"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The forms in which a run and its findings can be handed on. */
export const REPORT_FORMATS = ["sarif", "github", "markdown", "html"] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

const HEADLINE_KEYS = ["title", "issue", "summary", "problem", "claim", "what", "message", "description"];
const TAG_KEYS = ["severity", "status"];
const CODE_KEYS = ["code", "snippet"];
const LONGEST_TAG = 24;
const SEVERITY_WORDS: [Severity, RegExp][] = [
  ["high", /^(high|critical|blocker|blocking|severe|major|error|fatal|p[01]|高|高危|严重|致命)$/],
  ["low", /^(low|minor|nit|nitpick|trivial|info|note|suggestion|p[34]|低|低危|轻微|建议)$/],
];

/** An item of `findings`, sorted into its usual parts. Authors name the fields as they like, and none is dropped. */
export interface FindingParts {
  /** Its position in `findings`. */
  index: number;
  /** Empty if it has none. */
  headline: string;
  /** `medium` unless its own word is known to mean more or less. */
  severity: Severity;
  /** Its severity and status, in its own words. */
  tags: string[];
  place?: FileReference;
  /** The text of its line, if it quotes that. It is among the details too. */
  code?: string;
  /** Every other field. */
  details: JsonObject;
}

/** An item that names a file. The path has forward slashes, and the line, if any, counts from 1. */
export interface Finding extends FindingParts {
  place: FileReference;
}

function severityOf(word: Json | undefined): Severity {
  const plain = typeof word === "string" ? word.trim().toLowerCase() : "";
  return SEVERITY_WORDS.find(([, words]) => words.test(plain))?.[0] ?? "medium";
}

function tidy({ path, line }: FileReference): FileReference {
  const plain = path.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
  return line !== undefined && line >= 1 ? { path: plain, line } : { path: plain };
}

function partsOf(item: Json, index: number): FindingParts {
  if (!isJsonObject(item)) {
    const headline = typeof item === "string" ? item : JSON.stringify(item);
    return { index, headline, severity: "medium", tags: [], details: {} };
  }
  const place = placeOf(item);
  const textAt = (key = "") => (typeof item[key] === "string" ? item[key] : "");
  const headlineKey = HEADLINE_KEYS.find(textAt);
  const codeKey = CODE_KEYS.find(textAt);
  const tagKeys = TAG_KEYS.filter((key) => textAt(key) && textAt(key).length <= LONGEST_TAG);
  const placed = [headlineKey, place?.pathKey, place?.lineKey, ...tagKeys];
  return {
    index,
    headline: headlineKey ? textAt(headlineKey) : "",
    severity: severityOf(item.severity),
    tags: tagKeys.map(textAt),
    ...(place && { place: tidy(place.reference) }),
    ...(codeKey && { code: textAt(codeKey) }),
    details: Object.fromEntries(Object.entries(item).filter(([key]) => !placed.includes(key))),
  };
}

/** Every item of the returned value's `findings`, with a location or not. */
export function findingItems(value: Json | undefined): FindingParts[] {
  return isJsonObject(value) ? [value.findings ?? []].flat().map(partsOf) : [];
}

/** The items that have a location. */
export function findingsOf(value: Json | undefined): Finding[] {
  return findingItems(value).filter((item): item is Finding => item.place !== undefined);
}

/** The most severe first. */
export function bySeverity<Item extends FindingParts>(items: Item[]): Item[] {
  const rank = ({ severity }: Item) => SEVERITIES.indexOf(severity);
  return items.toSorted((a, b) => rank(b) - rank(a));
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(floor);
}

/** Whether a run's result should fail a job. */
export function hasFindingAtLeast(value: Json | undefined, floor: Severity): boolean {
  return findingsOf(value).some(({ severity }) => isAtLeast(severity, floor));
}
