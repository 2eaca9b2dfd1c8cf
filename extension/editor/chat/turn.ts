import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Draft } from "../../app/authoring/drafter";
import { Refusal } from "../../protocol/errors";
import type { RunSummary } from "../../protocol/state/summary";
import { oneLine } from "../../wording/text";
import { isSameFile, latestRunOf, runsCalled } from "../../app/chatSubject";
import { allRuns } from "../../app/folders";
import { isNamedBy } from "../../protocol/state/selectors";
import type { EditorProject, EditorServices, LocatedRun } from "../services";
import { someOf } from "../ui/words";
import { currentFolder, requireFolders } from "../workspaceGuards";

/** What a chat is about. It travels in each reply's metadata, so it survives a reload. */
export interface Memory {
  folder?: string;
  draft?: Draft;
  /** The path of a built-in script that the chat has offered. */
  builtIn?: string;
  /** When the draft was taken up. A saved workflow may have older runs, which are not this chat's. */
  since?: number;
  runId?: string;
}

/** Words from a script, a file or a subagent, as one line that Markdown will not interpret. */
export function inert(text: string, limit = 300): string {
  return oneLine(text, limit).replace(/[\\`*_[\]<>&~$|#]/g, "\\$&");
}

/** A model's Markdown, but for images: one would be fetched, and its address could carry off what was read. */
export function withoutImages(markdown: string): string {
  return markdown.replaceAll("![", "!\u200b[");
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
    this.awaitRunOf(undefined);
    this.memory.draft = draft;
  }

  /** Later requests are about this script's next run, and no longer about a draft. */
  awaitRunOf(builtIn: string | undefined): void {
    Object.assign(this.memory, { draft: undefined, builtIn, since: Date.now(), runId: undefined });
  }

  async #allRuns(): Promise<LocatedRun[]> {
    requireFolders();
    return allRuns(await this.services.projects());
  }

  /** The latest run of this chat's workflow. */
  async ownRun(): Promise<LocatedRun | undefined> {
    const { draft, builtIn, since, runId } = this.memory;
    if (!draft && !builtIn && !runId) return undefined;
    return latestRunOf(await this.#allRuns(), { scriptPath: draft?.path ?? builtIn, since, runId });
  }

  /**
   * The runs that the request may mean, newest first, and its words after any run id. That is the run named
   * by its id or its name, or else this chat's, or else every one that fits, which is a guess if
   * the chat is about another workflow. Unless the command `takesWords`, its words must name a run.
   */
  async runsMeant(
    fits: (run: RunSummary) => boolean,
    { takesWords = false } = {},
  ): Promise<{ runs: LocatedRun[]; rest: string; isGuess?: boolean }> {
    const { prompt, memory } = this;
    const [word = ""] = prompt.split(/\s/, 1);
    const all = await this.#allRuns();
    if (/^(dwfrun-|[\da-f]{8}(-|$))/.test(word)) {
      const runs = all.filter(({ summary }) => isNamedBy(summary.runId, word));
      if (runs.length === 0) throw new Refusal(t("This workspace has no run {0}.", word));
      return { runs, rest: prompt.slice(word.length).trim() };
    }
    const fitting = (runs: LocatedRun[]) => runs.filter(({ summary }) => fits(summary));
    const named = takesWords
      ? all.filter(({ summary }) => summary.name === prompt)
      : prompt
        ? runsCalled(all, prompt)
        : [];
    if (named.length > 0) return { runs: fitting(named).length > 0 ? fitting(named) : [named[0]!], rest: "" };
    if (prompt && !takesWords && all.length > 0) {
      const names = someOf([...new Set(all.map(({ summary }) => summary.name))], t(", "), 8);
      throw new Refusal(t('No run is called "{0}". The latest are: {1}', oneLine(prompt, 80), names));
    }
    const own = await this.ownRun();
    if (own && (fits(own.summary) || fitting(all).length === 0)) return { runs: [own], rest: prompt };
    const opening = fitting(all).filter(({ summary }) => prompt.startsWith(`${summary.name} `));
    if (opening.length > 0) return { runs: opening, rest: prompt };
    return { runs: fitting(all), rest: prompt, isGuess: Boolean(own ?? memory.draft ?? memory.builtIn) };
  }

  /** Later requests are about this run. */
  turnTo({ folder, summary }: LocatedRun): void {
    const { draft } = this.memory;
    const isOfDraft = [draft?.path, draft?.copyOf?.path].some((file) => isSameFile(file, summary.scriptPath));
    const kept = isOfDraft ? draft : undefined;
    Object.assign(this.memory, {
      folder: folder.uri.toString(),
      runId: summary.runId,
      draft: kept,
      builtIn: undefined,
      since: Date.now(),
    });
  }
}
