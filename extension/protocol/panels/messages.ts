import type { StepId, Outcome, RunEvent } from "../events";
import { isJsonObject } from "../../base/json";
import type { Forecast } from "../forecast";
import type { ModelInfo } from "../model";
import type { AmendPlan, Plan, ReuseChoices } from "../reuse";
import type { ScriptCheck, ScriptManifest, SourceRange } from "../script";
import type { RunSettings } from "../settings";

export type PanelPage = "confirm" | "preview" | "run" | "document";

/** One reading of a script file. */
export interface ShownScript {
  /** Goes up with each change to the text. A proposal is asked for by the revision on screen. */
  revision: number;
  fileName: string;
  source: string;
  check: ScriptCheck;
}

/** What the user can change before approving. */
export interface Choices {
  /** Args as typed. One that is left out takes its default. */
  argTexts: Record<string, string>;
  settings: RunSettings;
  /** Take nothing from the cache. */
  fresh?: boolean;
  /** Of a run that is run again: take nothing from it either. */
  fromScratch?: boolean;
}

/** What was on screen when the user acted. */
export interface Shown {
  revision: number;
  choices: Choices;
}

/** The host's proposal for what is on screen. An approval names its id. */
export interface ShownProposal {
  id: string;
  /** Approving changes only the limits of the running run. */
  retunes: boolean;
  warnings: string[];
  /** What will run, if holes keep code from the earlier run. The file does not have that code. */
  filled?: ScriptManifest;
}

export interface Offer {
  name: string;
  rehearsal: boolean;
  amends: boolean;
  /** The script has no file, so this is the copy that an earlier run stored. */
  isStoredCopy: boolean;
  choices: Choices;
}

export interface FileReference {
  path: string;
  line?: number;
}

/** Whole events of the open step, from position `from` in its history. */
export interface StepHistory {
  nodeId: StepId;
  from: number;
  events: RunEvent[];
}

/** All of a result that the view gets before its step is opened. */
export function exitCodeOf(outcome: Outcome | undefined): number | undefined {
  const exitCode = outcome?.ok && isJsonObject(outcome.value) && outcome.value.exitCode;
  return typeof exitCode === "number" ? exitCode : undefined;
}

export type RunAction =
  "stopRun" | "resumeRun" | "raiseBudget" | "amendRun" | "runAgain" | "discussRun" | "exportReport";

export type ToPanel =
  /** What the host needs to bring this panel back after a reload. */
  | { type: "remember"; subject: unknown }
  | { type: "problem"; message: string }
  | { type: "script"; script: ShownScript }
  | { type: "cursor"; line: number; column: number }
  | { type: "offer"; offer: Offer }
  | { type: "models"; models: ModelInfo[]; externalTools: string[] }
  | { type: "forecast"; requestId: number; forecast: Forecast }
  | { type: "proposal"; requestId: number; proposal: ShownProposal }
  | { type: "plan"; requestId: number; plan: Plan | AmendPlan }
  | { type: "fileSaved" }
  /** The next batch is sent once this one is acknowledged by `applied`. */
  | { type: "events"; events: RunEvent[]; open?: StepHistory }
  | { type: "selectNode"; nodeId: StepId }
  | { type: "selectDashboard"; artifactId: string }
  /** A stored artifact: Markdown as its text, and a picture as a `data:` address. */
  | { type: "artifactContent"; file: string; content: string }
  | { type: "document"; name: string; text: string };

export type FromPanel =
  | { type: "ready" }
  | { type: "close" }
  | { type: "copy"; text: string }
  | { type: "reveal"; range: SourceRange }
  | { type: "approve"; proposalId: string; commands: ReuseChoices }
  | ({ type: "propose" | "rehearse"; requestId: number } & Shown)
  /** `requested`: the user has asked for a dry run of this text. */
  | ({ type: "plan"; requestId: number; requested: boolean } & Shown)
  | { type: "stopRehearsal" }
  | { type: "addProvider" }
  | { type: "applied" }
  | { type: "openNode"; nodeId?: StepId }
  | { type: "runAction"; action: RunAction }
  | { type: "answer" | "fillHole"; id: string }
  | { type: "askAction"; action: "stopAsk" | "retryAsk"; nodeId: StepId }
  | { type: "askAgain"; nodeId: StepId }
  | { type: "openArtifact" | "saveArtifact"; artifactId: string; version: number }
  | { type: "readArtifact"; file: string }
  | { type: "saveDocument" }
  | { type: "reviewChanges"; path?: string; commands?: boolean }
  | { type: "undo"; paths?: string[]; leftOver?: true; commands?: boolean }
  | { type: "redo" }
  | { type: "worktree"; action: "review" | "merge" | "discard"; name: string; path?: string }
  | { type: "showRun"; runId: string }
  | ({ type: "openFile" } & FileReference);
