import type { CommandWords, SiteId, SourceRange } from "./script";

export interface WorkflowGraphs {
  site: SiteGraph;
  causal: CausalGraph;
  control: ControlGraph;
  handoff: HandoffGraph;
  /** The call graph was too large to inline, so order and certainty are approximate. */
  coarse: boolean;
}

export type GraphView = "site" | "causal" | "control" | "handoff";
type Certainty = "always" | "maybe";

/** `phase#n`, a hole's id, or `unphased`. */
export interface Phase {
  id: string;
  name: string;
}

/** The site id of an `agent()` call, `workspace`, `main` or `unknown`. */
export interface Lane {
  id: string;
  label: string;
  /** The label is only the fixed start of a computed name. */
  partial?: boolean;
  /** Nothing of the subagent's name is known before the run, so the label is ours. */
  anonymous?: boolean;
  /** It is a worktree's own, and holds that worktree's commands and its merge. */
  isWorktree?: true;
  /** For a subagent: the lanes of the worktrees that it may work in. */
  worktrees?: string[];
  /** It works in a worktree, but only reads there. */
  readOnly?: true;
}

export interface SiteGraph {
  lanes: Lane[];
  nodes: {
    id: string;
    kind: "source" | "sink" | "ask" | "world-read" | "hole" | "join" | "fan-out";
    label: string;
    lanes: string[];
    range?: SourceRange;
  }[];
  edges: { from: string; to: string; kind: "data" | "context"; exact: boolean }[];
}

export interface Region {
  id: string;
  kind: "seq" | "loop" | "fanout" | "branch" | "workflow";
  parent?: string;
  /** The collection or condition, as written, or the name of a called workflow. */
  label?: string;
  /** A fan-out's size, when it does not depend on data. */
  size?: number;
  range?: SourceRange;
}

/** What a step is given, as far as the script's text fixes it. Runs stored by earlier versions have neither. */
export interface StepWords {
  /** Its instructions, question, path or pattern, with `${…}` for each computed part. Several if it varies. */
  texts?: string[];
  commands?: CommandWords[];
}

/** A site as it is drawn: once for each subagent and phase that it runs in. It stands for any number of a run's steps. */
export interface GraphStep extends StepWords {
  /** The site id, or `site~lane` and `site~phase` for copies. */
  id: string;
  siteId: SiteId;
  kind: "ask" | "world-read" | "hole";
  label: string;
  labelHead?: string;
  range: SourceRange;
  lane: string;
  phase: string;
  region: string;
  certainty: Certainty;
  repeat?: "stack" | "serial";
}

export type CausalEdgeKind = "control" | "data" | "fifo" | "seq" | "carry";

export interface CausalEdge {
  from: string;
  to: string;
  kind: CausalEdgeKind;
  certainty: Certainty;
  /** Set where the first step's result bears on what the second is given: on `data`, and on some `carry`. */
  exact?: boolean;
  /** The result is no part of what is given, but only decides it. */
  chooses?: true;
  /** For `seq`: some paths to the second step do not wait for the first. */
  doubtful?: true;
}

export interface CausalGraph {
  phases: Phase[];
  lanes: Lane[];
  regions: Region[];
  steps: GraphStep[];
  edges: CausalEdge[];
  phaseEdges: { from: string; to: string; kind: CausalEdgeKind }[];
  /** The steps whose results reach the returned value. */
  sink: string[];
}

export type ControlEdgeKind =
  "next" | "branch" | "loop" | "exit" | "fork" | "join" | "jump" | "throw" | "may-throw";

export interface ControlEdge {
  from: string;
  to: string;
  kind: ControlEdgeKind;
  via?: string;
}

export interface ControlGraph {
  regions?: Region[];
  nodes: (StepWords & {
    id: string;
    /** A `merge` stands where many ways meet, in place of an edge from each to all that may follow. */
    kind: "entry" | "issue" | "mark" | "merge" | "sink" | "abort";
    label: string;
    siteId?: SiteId;
    phase?: string;
    region?: string;
    range?: SourceRange;
    /** For a mark: the phases still running. */
    alongside?: string[];
  })[];
  edges: ControlEdge[];
  /** The same edges, folded to phases. */
  phaseEdges: ControlEdge[];
}

/** The participant that stands for what a run returns, reports and publishes. */
export const RESULT = "result";

export interface HandoffGraph {
  participants: {
    id: string;
    /** The first that it works in. */
    phase: string;
    lane: string;
    label: string;
    /** It stands for all of a fan-out that is large or of unknown size. */
    many: boolean;
    steps: string[];
  }[];
  handoffs: {
    from: string;
    to: string;
    /** A result that is passed on, one that only decides, or a subagent's edits to its worktree. */
    kind?: "result" | "decision" | "edits";
    types: string[];
    /** It returns to a participant that it came from. */
    back: boolean;
  }[];
}
