import * as vscode from "vscode";
import { type RunState, type StatusCounts, totalOf } from "../protocol/runState";
import { LANGUAGE_ID, type Site } from "../protocol/script";
import type { RunDirectory } from "./runDirectory";
import { scriptFileOf, showsSource } from "./runScript";
import type { RunStates } from "./runStates";
import type { EditorServices } from "./services";
import { throttle } from "./throttle";
import { joined } from "./words";

const REFRESH_MS = 250;

function countWords(counts: StatusCounts): string {
  const { running, waiting, failed } = counts;
  return joined(
    `${counts.completed + counts.failed}/${totalOf(counts)}`,
    running > 0 && vscode.l10n.t("{0} running", running),
    waiting > 0 && vscode.l10n.t("{0} waiting", waiting),
    failed > 0 && vscode.l10n.t("{0} failed", failed),
  );
}

function colorOf(counted: StatusCounts[]): string {
  if (counted.length === 0) return "editorCodeLens.foreground";
  if (counted.some(({ failed }) => failed > 0)) return "editorError.foreground";
  if (counted.some(({ waiting }) => waiting > 0)) return "editorWarning.foreground";
  return counted.some((counts) => counts.completed < totalOf(counts))
    ? "editorInfo.foreground"
    : "testing.iconPassed";
}

/** One for each line, since the editor puts those at the same place in no fixed order. */
function decorationsOf(
  document: vscode.TextDocument,
  sites: Site[],
  live: RunState | undefined,
): vscode.DecorationOptions[] {
  const showIds = vscode.workspace.getConfiguration("dwf").get<boolean>("showSiteIds");
  const byLine = new Map<number, { words: string[]; counted: StatusCounts[] }>();
  const isCounted = (site: Site) => Number(live?.sites[site.id] !== undefined);
  // Counts come first, where a long line is least likely to hide them.
  for (const { id, line } of sites.toSorted((a, b) => isCounted(b) - isCounted(a) || a.column - b.column)) {
    const counts = live?.sites[id];
    if (!counts && !showIds) continue;
    const mark = byLine.get(line) ?? { words: [], counted: [] };
    byLine.set(line, mark);
    mark.words.push(counts ? `${id} ${countWords(counts)}` : id);
    if (counts) mark.counted.push(counts);
  }
  return [...byLine].map(([line, { words, counted }]) => {
    const { end } = document.lineAt(Math.min(line, document.lineCount) - 1).range;
    const after = { contentText: words.join(", "), color: new vscode.ThemeColor(colorOf(counted)) };
    return { range: new vscode.Range(end, end), renderOptions: { after } };
  });
}

/** Marks each site with its id and, while that very text is running, with its counts. */
export function decorateSites(
  services: EditorServices,
  directory: RunDirectory,
  states: RunStates,
): vscode.Disposable {
  const type = vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 1.5em", fontStyle: "italic" },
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
    if (document.languageId !== LANGUAGE_ID) return editor.setDecorations(type, []);
    const live = await liveRunOf(document);
    const checked = services.lastCheck(document.uri);
    // Until the next check, the marks already there follow the edits.
    if (checked?.version === document.version)
      editor.setDecorations(type, decorationsOf(document, checked.check.sites, live));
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
  return vscode.Disposable.from(type, refresh, ...triggers.map((trigger) => trigger(refresh.request)));
}
