import type ts from "typescript";
import type { Library } from "../../extension/protocol/library";
import type { Dialect, ScriptManifest, SiteId } from "../../extension/protocol/script";
import type { RuleContext } from "./rules/context";

/** One script as a front end leaves it: checked, and not yet drawn or lowered. */
export interface Unit {
  /** Without its sites and graphs. */
  manifest: ScriptManifest;
  /** Absent if the script could not be parsed. */
  context?: RuleContext;
  /** A line of code to run before the script's own. */
  prologue?: string;
  /** The only codes of the analysis to report, if not all. */
  flowWarnings?: number[];
  /** The workflows that it calls, one copy for each call. */
  called?: CalledUnit[];
}

export interface CalledUnit extends Unit {
  id: SiteId;
  name: string;
  /** The name `workflow` in the caller. */
  at: ts.Node;
  context: RuleContext;
}

export interface UnitSetting {
  dialect: Dialect;
  /** Goes before each site id, as in `workflow#1/ask#2`. */
  prefix: string;
  library: Library;
}

export const emptyManifest = (): ScriptManifest => ({
  sites: [],
  schemas: {},
  commands: [],
  artifacts: [],
  phases: [],
  models: [],
});
