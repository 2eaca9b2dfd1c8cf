import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Draft } from "../../app/authoring/drafter";
import { Refusal } from "../../protocol/errors";
import type { RunSummary } from "../../protocol/state/summary";
import { oneLine } from "../../wording/text";
import { allRuns } from "../../app/folders";
import { isNamedBy } from "../../protocol/state/selectors";
import type { EditorProject, EditorServices, LocatedRun } from "../services";
import { currentFolder, requireFolders } from "../workspaceGuards";

/** What a chat is about. It travels in each reply's metadata, so it survives a reload. */
export interface Memory {
  folder?: string;
  draft?: Draft;
  /** When the draft was taken up. A saved workflow may have older runs, which are not this chat's. */
  since?: number;
  runId?: string;
}

/** Words from a script, a file or a subagent, as one line that Markdown will not interpret. */
export function inert(text: string, limit = 300): string {
  return oneLine(text, limit).replace(/[\\`*_[\]<>&~$|#]/g, "\\$&");
}

/** One request to the participant, and the means to answer it. */
export class Turn {
  readonly memory: Memory;
  readonly prompt: string;

  constructor(
    readonly services: EditorServices,
    readonly request: vscode.ChatRequest,
    readonly history: vscode.ChatContext["history"],
    readonly stream: vscode.ChatResponseStream,
    readonly signal: AbortSignal,
  ) {
    const results = history.flatMap((turn) => (turn instanceof vscode.ChatResponseTurn ? [turn.result] : []));
    const latest = results.findLast(({ metadata }) => metadata?.workflow);
    this.memory = { ...(latest?.metadata?.workflow as Memory | undefined) };
    this.prompt = request.prompt.trim();
  }

  say(markdown: string): void {
    this.stream.markdown(`${markdown}\n\n`);
  }

  button(title: string, command: string, ...args: unknown[]): void {
    this.stream.button({ title, command, arguments: args });
  }

  /** The folder that holds `named`, or else this chat's, or else an attachment's. */
  async project(named?: vscode.Uri): Promise<EditorProject> {
    const attached = this.request.references
      .map(({ value }) => (value instanceof vscode.Location ? value.uri : value))
      .find((value) => value instanceof vscode.Uri);
    const remembered = this.memory.folder ? vscode.Uri.parse(this.memory.folder) : undefined;
    const folder = await currentFolder(named ?? remembered ?? attached);
    this.memory.folder = folder.uri.toString();
    return this.services.projectOf(folder);
  }

  takeUp(draft: Draft): void {
    Object.assign(this.memory, { draft, since: Date.now(), runId: undefined });
  }

  /** The latest run of this chat's draft, or else the one that it last spoke of. */
  async ownRun(): Promise<LocatedRun | undefined> {
    const { draft, since = 0, runId } = this.memory;
    if (!draft && !runId) return undefined;
    const isOfDraft = ({ scriptPath, startedAt, rehearsal }: RunSummary) =>
      !!draft &&
      !!scriptPath &&
      !rehearsal &&
      startedAt >= since &&
      path.relative(scriptPath, draft.path) === "";
    const isOwn = (run: RunSummary) =>
      run.runId === runId || (!!runId && run.resumedFrom === runId) || isOfDraft(run);
    return (await allRuns(await this.services.projects())).find(({ summary }) => isOwn(summary));
  }

  /**
   * The runs that the request may mean, newest first, and its words after any run id. That is the run named
   * by its id or its name, or else this chat's, or else every one that fits, which is a guess if
   * the chat is about another workflow.
   */
  async runsMeant(
    fits: (run: RunSummary) => boolean,
  ): Promise<{ runs: LocatedRun[]; rest: string; isGuess?: boolean }> {
    const [word = ""] = this.prompt.split(/\s/, 1);
    requireFolders();
    const all = await allRuns(await this.services.projects());
    if (/^(dwfrun-|[\da-f]{8}(-|$))/.test(word)) {
      const runs = all.filter(({ summary }) => isNamedBy(summary.runId, word));
      if (runs.length === 0) throw new Refusal(t("This workspace has no run {0}.", word));
      return { runs, rest: this.prompt.slice(word.length).trim() };
    }
    const fitting = all.filter(({ summary }) => fits(summary));
    const named = fitting.filter(({ summary }) => summary.name === this.prompt);
    if (named.length > 0) return { runs: named, rest: "" };
    const own = await this.ownRun();
    if (own && (fits(own.summary) || fitting.length === 0)) return { runs: [own], rest: this.prompt };
    return { runs: fitting, rest: this.prompt, isGuess: Boolean(own ?? this.memory.draft) };
  }

  /** Later requests are about this run. */
  turnTo({ folder, summary }: LocatedRun): void {
    const { draft } = this.memory;
    const isOfDraft = draft && summary.scriptPath && path.relative(summary.scriptPath, draft.path) === "";
    const kept = isOfDraft ? draft : undefined;
    Object.assign(this.memory, {
      folder: folder.uri.toString(),
      runId: summary.runId,
      draft: kept,
      since: Date.now(),
    });
  }
}
