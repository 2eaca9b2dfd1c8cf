import type { WorkflowGraphs } from "./graphs";
import type { LibraryCopy } from "./library";
import type { Json } from "../base/json";
import type { JsonSchema } from "../base/schema";

/** Counted from 1 in the file as saved, in UTF-16 units; a BOM takes no column. The end is exclusive. */
export interface SourceRange {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Diagnostic extends SourceRange {
  code: number;
  severity: "error" | "warning";
  message: string;
  fix?: Fix;
}

export interface TextEdit {
  range: SourceRange;
  text: string;
}

export interface Fix {
  title: string;
  edits: TextEdit[];
}

/** Such as `ask#1`, `hole#21b40fca` or `hole#21b40fca/ask#1`. */
export type SiteId = string;

export type WorldOp =
  | "glob"
  | "read"
  | "grep"
  | "git-changed-files"
  | "git-changes"
  | "git-diff"
  | "git-status"
  | "git-log"
  | "run"
  /** Only on a worktree. */
  | "changed-files"
  | "diff"
  | "merge"
  | "discard";

/** It is not a mere read, so it is journalled before it starts. */
export const hasEffect = (op: WorldOp) => op === "run" || op === "merge" || op === "discard";

export type DashboardKind = "chart" | "table" | "metrics" | "board" | "graph";
export type ArtifactKind = "file" | "markdown" | DashboardKind;

/** Which `submit_result` a subagent is offered: one fixed schema, any value, or none. */
export type SubmitProfile = { kind: "mono"; schema: JsonSchema } | { kind: "generic" } | { kind: "untyped" };

/** A facade call in the source. Its range is that of the called name. */
export type Site = SourceRange & {
  id: SiteId;
  /** For a site of a called workflow, whose range is that of the call. */
  within?: { workflow: string; line: number };
} & (
    | {
        kind: "actor";
        name?: string;
        /** Differs between two scripts if the persona does, as far as the text shows. */ persona?: string;
        /** Its text leaves no doubt that it only reads. */ readOnly?: true;
        submit: SubmitProfile;
      }
    | { kind: "ask"; /** The argument as written. */ instructions: string }
    | { kind: "worktree" }
    | {
        kind: "world-read";
        op: WorldOp;
        /** For `run`: the program. */ command?: string;
        /** It is a method of a worktree. */ inWorktree?: true;
      }
    | { kind: "hole"; name: string; open: boolean }
    | {
        kind: "question";
        /** The answer is an available model's id, or the resuming of the run. */ pick?: "model" | "stop";
      }
    | { kind: "sleep" }
    | { kind: "join" }
    | { kind: "report"; artifactId?: string }
    | { kind: "artifact"; artifactId: string; artifactKind: ArtifactKind }
  );

/** A literal's value, or the source text of something computed. */
export interface CommandWord {
  text: string;
  literal: boolean;
}

export interface CommandWords {
  args: CommandWord[];
  cwd?: CommandWord;
  /** An entry with no name stands for variables whose names are computed. */
  env?: { name?: string; value: CommandWord }[];
}

/** A command as it is written. */
export interface CommandCall extends CommandWords {
  siteId: SiteId;
  program: string;
  inWorktree?: true;
  /** Every way in which it may run, with constants, literal lists and the arguments of helpers filled in. */
  calls?: CommandWords[];
}

/** A command for each way in which it may run. */
export function asItWillRun(command: CommandCall, calls = command.calls): CommandCall[] {
  return calls?.map((call) => ({ ...command, ...call, calls: undefined })) ?? [command];
}

/** Older ZCode scripts limit a subagent with a persona's `tools`. Such a subagent must not edit. */
export function meansReadOnly(tools: unknown): boolean {
  return typeof tools === "string" && /^(read[-_ ]?only|none)$/i.test(tools);
}

export interface ArgSpec {
  type: "string" | "number" | "boolean" | "json";
  description?: string;
  required?: boolean;
  default?: Json;
  /** A form folds it away. */
  advanced?: boolean;
}

export interface ScriptHeader {
  description?: string;
  whenToUse?: string;
  args: Record<string, ArgSpec>;
  /** Its `args` is any one value. A run stores that as the arg named `WHOLE_ARGS`. */
  takesAnyValue?: true;
}

/** What a run needs to know about a script, and all that the engine lets it do. */
export interface ScriptManifest {
  header?: ScriptHeader;
  sites: Site[];
  /** By typed ask and hole. An ask with no entry returns the subagent's final text. */
  schemas: Record<SiteId, JsonSchema>;
  /** The asks with no entry there that may get a schema during the run. */
  computedSchemas?: SiteId[];
  commands: CommandCall[];
  artifacts: { id: string; kind: ArtifactKind; title?: string; primary?: boolean }[];
  /** Distinct names, in source order. */
  phases: string[];
  /** Distinct model ids that the script names. */
  models: string[];
  /** The names of the workflows that it calls, at any depth. All the other fields cover them too. */
  workflows?: string[];
  /** What it asks for that we cannot honour. */
  caveats?: string[];
  readsBudget?: true;
  /** A subagent may work on a branch of its own. */
  makesBranches?: true;
  /** The other files that it was compiled with. */
  library?: LibraryCopy;
  /** Absent when errors leave nothing sound to draw. */
  graphs?: WorkflowGraphs;
}

export function hasAsks({ sites }: Pick<ScriptManifest, "sites">): boolean {
  return sites.some((site) => site.kind === "ask");
}

/** The code that fills a hole may add asks, under the permissions and budget that the run was approved with. */
export function mayAsk({ sites }: Pick<ScriptManifest, "sites">): boolean {
  return sites.some(({ kind }) => kind === "ask" || kind === "hole");
}

/** Whether its subagents could edit, if the run lets them. A fill may add one that does. */
export function mayEdit({ sites }: Pick<ScriptManifest, "sites">): boolean {
  const subagents = sites.filter((site) => site.kind === "actor");
  return (
    subagents.length === 0 ||
    subagents.some(({ readOnly }) => !readOnly) ||
    sites.some(({ kind }) => kind === "hole")
  );
}

export interface ScriptCheck extends ScriptManifest {
  ok: boolean;
  diagnostics: Diagnostic[];
}

export interface RunnableScript extends ScriptManifest {
  source: string;
  /** The body of an async function whose only free name, beside the ES2022 globals, is `__host`. */
  code: string;
  /** `sourceLines[n]` is the author's line, from 1, for line `n` of `code`, from 0. */
  sourceLines: number[];
  /** For the lines of `code` that come from a called workflow: its name and line, as `review:12`. */
  calledLines?: Record<number, string>;
  /** The code that was put in its holes during a run, which its file does not have. */
  fills?: { holeId: SiteId; body: string }[];
}

/** A snippet gets the world, but no subagents, phases, reports or artifacts. */
export type Dialect = "workflow" | "snippet";

export interface CompileRequest {
  source: string;
  dialect?: Dialect;
  /** Also lower the script, if it has no errors. */
  lower?: boolean;
  /** The folder whose saved workflows and agent types it may use. */
  workspace?: string;
  /** Stands in for those files as they are now. */
  library?: LibraryCopy;
}

export interface CompileResult {
  check: ScriptCheck;
  runnable?: RunnableScript;
}

export type Compile = (request: CompileRequest) => Promise<CompileResult>;

/** The language server's custom request, from `CompileRequest` to `CompileResult`. */
export const COMPILE_REQUEST = "dwf/compile";
export interface FillHoleRequest {
  source: string;
  holeId: SiteId;
  /** The statements of the hole's body. */
  body: string;
}

/** From `FillHoleRequest` to the new source, yet to be compiled. Fails if the hole is not open there. */
export const FILL_HOLE_REQUEST = "dwf/fillHole";
/** Definitions in the facade or the standard library have this URI scheme. */
export const LIBRARY_SCHEME = "dwf-lib";
/** From `{ uri }` in that scheme to the document's text. */
export const LIBRARY_TEXT_REQUEST = "dwf/libraryText";
/** Sent by the language server after each check of an open document. */
export const CHECKED_NOTIFICATION = "dwf/checked";

export interface CheckedDocument {
  uri: string;
  version: number;
  check: ScriptCheck;
}

export const LANGUAGE_ID = "dwf";
