// What a person reads first of a run that has ended.
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../../base/json";
import type { ArtifactVersion } from "../events";
import { bySeverity, findingItems, type FindingParts } from "../findings";
import type { RunState } from "./runState";
import { failedSteps, latestArtifacts } from "./selectors";

const VERDICT_KEYS = ["conclusion", "verdict", "summary"];

/** A returned object, sorted into what is read first and what is read last. */
export interface RunReport {
  /** Markdown. */
  verdict?: string;
  /** The most severe first. Absent if the script returned no such list. */
  findings?: FindingParts[];
  verified: Json[];
  notCovered: Json[];
  rest: JsonObject;
}

/** Undefined for a value that has neither a verdict nor findings. */
export function reportOf(value: Json | undefined): RunReport | undefined {
  if (!isJsonObject(value)) return undefined;
  const verdictKey = VERDICT_KEYS.find((key) => typeof value[key] === "string");
  const lists = ["findings", "verified", "notCovered"].filter((key) => Array.isArray(value[key]));
  if (!verdictKey && !lists.includes("findings")) return undefined;
  const listAt = (key: string) => (lists.includes(key) ? (value[key] as Json[]) : []);
  return {
    verdict: verdictKey && (value[verdictKey] as string),
    findings: lists.includes("findings") ? bySeverity(findingItems(value)) : undefined,
    verified: listAt("verified"),
    notCovered: listAt("notCovered"),
    rest: Object.fromEntries(
      Object.entries(value).filter(([key]) => key !== verdictKey && !lists.includes(key)),
    ),
  };
}

/** It went on past a failed ask and says that it left something out, so a lack of findings proves nothing. */
export function isPartial(state: RunState): boolean {
  const hasGaps = (reportOf(state.value)?.notCovered.length ?? 0) > 0;
  return hasGaps && failedSteps(state).some(({ input }) => input.kind === "ask");
}

/** What a report has besides its usual parts, or all of a value that is no report. */
export function restOf(value: Json | undefined): Json | undefined {
  const rest = reportOf(value)?.rest;
  return !rest ? value : Object.keys(rest).length > 0 ? rest : undefined;
}

/** The one marked primary, or else the first file or document, or else the first dashboard. */
export function mainArtifact(state: RunState): ArtifactVersion | undefined {
  const latest = latestArtifacts(state);
  const hasPrimary = state.artifacts.some(({ primary }) => primary);
  return (!hasPrimary && latest.find(({ file }) => file)) || latest[0];
}

/** The items that feed no dashboard. */
export function looseReports({ reports }: RunState): Json[] {
  return reports.flatMap(({ item, artifactId }) => (artifactId === undefined ? [item] : []));
}

/** A script often reports each finding and returns them all too. These are the loose reports that it did not return. */
export function otherReports(state: RunState): Json[] {
  const returned = new Set(
    [isJsonObject(state.value) ? (state.value.findings ?? []) : []].flat().map(canonicalJson),
  );
  return looseReports(state).filter((item) => returned.size === 0 || !returned.has(canonicalJson(item)));
}

export function isMarkdown({ kind, contentType }: ArtifactVersion): boolean {
  return kind === "markdown" || contentType === "text/markdown";
}

export function isPicture({ contentType = "" }: ArtifactVersion): boolean {
  return /^image\/(png|jpeg|gif|webp|avif|bmp|svg\+xml)$/.test(contentType);
}
