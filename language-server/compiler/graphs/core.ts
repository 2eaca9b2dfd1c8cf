import type {
  CausalEdgeKind,
  ControlGraph,
  Lane,
  Phase,
  Region,
  GraphStep,
  StepWords,
} from "../../../extension/protocol/graphs";
import type { SiteId, SourceRange } from "../../../extension/protocol/script";

export const UNPHASED: Phase = { id: "unphased", name: "Unphased" };
export const ROOT_REGION: Region = { id: "seq#1", kind: "seq" };

/** All that the analysis found, free of syntax and types. Every graph is a projection of it. */
export interface Core {
  coarse: boolean;
  sites: CoreSite[];
  lanes: Lane[];
  phases: Phase[];
  regions: Region[];
  occurrences: Occurrence[];
  /** Between occurrences, by index. */
  links: Link[];
  /** The occurrences whose results reach the returned value. */
  returned: number[];
  /** Those that reach it, a report or an artifact, and whether as part of it. */
  delivered: { index: number; passes: boolean }[];
  junctions: Junction[];
  /** Between sites, junctions, `source` and `sink`, whatever their order in time. */
  flows: Flow[];
  control: Pick<ControlGraph, "nodes" | "edges">;
}

export interface CoreSite {
  id: SiteId;
  kind: GraphStep["kind"];
  /** Absent for an ask, which goes by its subagent's name. */
  label?: string;
  range: SourceRange;
  resultType: string;
  /** Nothing takes its result. */
  isDiscarded?: boolean;
}

/** A subagent's name, or its fixed start. */
export interface Name {
  text: string;
  whole: boolean;
}

/** A site as reached along one chain of calls. */
export interface Occurrence extends StepWords {
  siteId: SiteId;
  /** One of these runs it. */
  lanes: string[];
  /** The subagents that may run it. */
  names: (Name & { lane: string })[];
  phase: string;
  region: string;
  certain: boolean;
  repeat?: GraphStep["repeat"];
  /** How many subagents a fan-out makes for it. Absent when it makes none. */
  members?: number | "many";
  /**
   * Earlier occurrences of the same site that can run in the same run, and whether this one overlaps or
   * follows each.
   */
  twins: { index: number; repeat: NonNullable<GraphStep["repeat"]> }[];
}

export interface Link {
  from: number;
  to: number;
  kind: CausalEdgeKind;
  /** It holds whenever both ends run. */
  sure: boolean;
  /** Set where the result bears on what the second is given. If it `passes`, it may be part of that. */
  exact?: boolean;
  passes?: boolean;
  /** For a carry: the loop that it goes round. Absent for the next call of a helper. */
  loop?: number;
}

export interface Junction {
  id: string;
  kind: "join" | "fan-out";
  label: string;
  range?: SourceRange;
}

export interface Flow {
  from: string;
  to: string;
  kind: "data" | "context";
  exact: boolean;
}

const MAX_NAMES = 3;

/** One name for the subagents that one line makes, as through `hire("Planner")` and `hire("Critic")`. */
export function summarise(names: Name[]): Name {
  const knownFirst = names.toSorted((a, b) => Number(!a.text) - Number(!b.text));
  const distinct = [...new Set(knownFirst.map(({ text, whole }) => (whole ? text : `${text}…`)))];
  if (distinct.length < 2 || names.every(({ text }) => !text)) return names[0] ?? { text: "", whole: false };
  const more = distinct.length > MAX_NAMES ? ` +${distinct.length - MAX_NAMES}` : "";
  // What all begin with is said once, as in "Reviewer: security, speed".
  const start = /^.*[\s:：#-]/.exec(distinct[0]!)?.[0] ?? "";
  const cut = names.every(({ text, whole }) => whole && text.startsWith(start)) ? start.length : 0;
  const shown = distinct.slice(0, MAX_NAMES).map((name, at) => (at > 0 ? name.slice(cut) : name));
  return { text: shown.filter(Boolean).join(", ") + more, whole: true };
}

export function stepLabel(site: CoreSite, names: Name[]): Pick<GraphStep, "label" | "labelHead"> {
  if (site.label !== undefined) return { label: site.label };
  const { text, whole } = summarise(names);
  return whole || !text ? { label: text || "ask" } : { label: "ask", labelHead: text };
}

/** For the graphs whose nodes have no `labelHead`. */
export function nodeLabel(site: CoreSite, names: Name[]): string {
  const { label, labelHead } = stepLabel(site, names);
  return labelHead ? `${labelHead}…` : label;
}
