import type { ErrorData } from "./errors";
import type { StepId, Outcome } from "./events";
import type { Json, JsonObject } from "../base/json";
import type { SiteId } from "./script";

/** The first line that the child reads. Every later one is a `Delivery`. */
export interface ScriptStart {
  code: string;
  sourceLines: number[];
  args: JsonObject;
  run: { id: string; resumedFrom?: string };
  /** Holes that were reached while open. Their bodies wait for their place in the settlement order. */
  parkedHoles: StepId[];
  /** Say whenever the script has done all it can with the results that it has. */
  reportIdle?: boolean;
}

export interface Delivery {
  nodeId: StepId;
  outcome: Outcome;
}

/** What the sandbox notes about an ask. It is no part of the call, so a replay does not compare it. */
export interface AskHints {
  /** The values of `${…}` in its instructions that may be paths. */
  mentions?: string[];
  /** How many asks, one after another, led to it. */
  depth?: number;
}

/** A call at a site. Both ends count each site's calls, so both know the step's id. */
export interface SiteCall extends AskHints {
  type: "call";
  siteId: SiteId;
  args: Json[];
}

export type ScriptMessage =
  | SiteCall
  | { type: "log"; message: string }
  | { type: "phase"; name: string }
  | { type: "idle"; delivered: number }
  | { type: "returned"; value?: Json }
  | { type: "failed"; error: ErrorData };
