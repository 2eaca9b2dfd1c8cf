import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { groupBy } from "../base/groupBy";
import { type RunState, type StatusCounts, totalOf } from "../protocol/state/runState";
import { LANGUAGE_ID, type Site } from "../protocol/script";
import { siteHint } from "../wording/sites";
import type { RunDirectory } from "./runs/runDirectory";
import { scriptFileOf, showsSource } from "./runs/runScript";
import type { RunStates } from "./runs/runStates";
import type { EditorServices } from "./services";
import { throttle } from "./ui/throttle";
import { joined } from "./ui/words";

const REFRESH_MS = 250;

function countWords(counts: StatusCounts): string {
  const { running, waiting, failed } = counts;
  return joined(
    `${counts.completed + counts.failed}/${totalOf(counts)}`,
    running > 0 && t("{0} running", running),
    waiting > 0 && t("{0} waiting", waiting),
    failed > 0 && t("{0} failed", failed),
  );
}

function colorOf(counted: StatusCounts[]): string {
  if (counted.some(({ failed }) => failed > 0)) return "editorError.foreground";
  if (counted.some(({ waiting }) => waiting > 0)) return "editorWarning.foreground";
  return counted.some((counts) => counts.completed < totalOf(counts))
    ? "editorInfo.foreground"
    : "testing.iconPassed";
}

/**
 * Groups sites by line. Each line gets one mark, since the editor shows several at one place in no fixed
 * order.
 */
function byLine(document: vscode.TextDocument, sites: Site[]): [vscode.TextLine, Site[]][] {
  const lines = groupBy(
    sites.toSorted((a, b) => a.column - b.column),
    ({ line }) => line,
  );
  return [...lines].map(([line, onLine]) => [
    document.lineAt(Math.min(line, document.lineCount) - 1),
    onLine,
  ]);
}

function idMarks(document: vscode.TextDocument, sites: Site[]): vscode.DecorationOptions[] {
  if (!vscode.workspace.getConfiguration("dwf").get<boolean>("showSiteIds")) return [];
  const own = sites.filter(({ within }) => !within);
  return byLine(document, own).map(([{ range }, onLine]) => ({
    range: new vscode.Range(range.end, range.end),
    renderOptions: { after: { contentText: onLine.map(siteHint).join(", ") } },
  }));
}

/** Counts go before the code, so that a long line cannot push them out of sight. */
function countMarks(
  document: vscode.TextDocument,
  sites: Site[],
  live: RunState,
): vscode.DecorationOptions[] {
  const counted = sites.filter(({ id }) => live.sites[id]);
  return byLine(document, counted).map(([{ lineNumber, firstNonWhitespaceCharacterIndex }, onLine]) => {
    const start = new vscode.Position(lineNumber, firstNonWhitespaceCharacterIndex);
    const counts = onLine.map(({ id }) => live.sites[id]!);
    const words = onLine.map(
      (site, at) => `${onLine.length > 1 ? `${siteHint(site)} ` : ""}${countWords(counts[at]!)}`,
    );
    const before = {
      contentText: `\u2009${words.join(", ")}\u2009`,
      color: new vscode.ThemeColor(colorOf(counts)),
    };
    return { range: new vscode.Range(start, start), renderOptions: { before } };
  });
}

/** Marks each site with its id and, while that very text is running, with its counts. */
export function decorateSites(
  services: EditorServices,
  directory: RunDirectory,
  states: RunStates,
): vscode.Disposable {
  const idType = vscode.window.createTextEditorDecorationType({
    after: {
      margin: "0 0 0 1.5em",
      fontStyle: "italic",
      color: new vscode.ThemeColor("editorCodeLens.foreground"),
    },
  });
  const countType = vscode.window.createTextEditorDecorationType({
    before: { margin: "0 0.75em 0 0", border: "1px solid" },
  });

  async function liveRunOf(document: vscode.TextDocument): Promise<RunState | undefined> {
    for (const run of directory.all) {
      const { status, damage } = run.summary;
      if (status !== "running" || damage || scriptFileOf(run)?.fsPath !== document.uri.fsPath) continue;
      const state = await states.of(run);
      if (state.origin && showsSource(document, state.origin.script.source)) return state;
    }
    return undefined;
  }

  async function decorate(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const isWorkflow = document.languageId === LANGUAGE_ID;
    const live = isWorkflow ? await liveRunOf(document) : undefined;
    // By the run's own sites, so that counts need not wait for the language server.
    editor.setDecorations(countType, live ? countMarks(document, live.origin!.script.sites, live) : []);
    const check = services.currentCheck(document);
    if (!isWorkflow) editor.setDecorations(idType, []);
    // Until the next check, the ids already there follow the edits.
    else if (check) editor.setDecorations(idType, idMarks(document, check.sites));
  }

  const refresh = throttle(REFRESH_MS, () => {
    for (const editor of vscode.window.visibleTextEditors)
      decorate(editor).catch((error: Error) => services.log.error(error));
  });
  const triggers = [
    services.onChecked,
    directory.onDidChange,
    states.onDidChange,
    vscode.window.onDidChangeVisibleTextEditors,
    vscode.workspace.onDidChangeConfiguration,
  ];
  return vscode.Disposable.from(
    idType,
    countType,
    refresh,
    ...triggers.map((trigger) => trigger(refresh.request)),
  );
}
