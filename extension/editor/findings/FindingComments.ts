import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Anchor, anchorAt, workspacePath } from "../../app/findings";
import { messageOf } from "../../base/errors";
import { groupBy } from "../../base/groupBy";
import { sha256 } from "../../base/hash";
import { bySeverity, findingsOf } from "../../protocol/findings";
import { worldOf } from "../../runs/workspaceWorld";
import type { EditorServices, LocatedRun } from "../services";
import { FindingThread } from "./FindingThread";

const [ANCHORS, DISMISSED] = ["findings.anchors", "findings.dismissed"];
/** For each run, the most severe first. The run's view has them all. */
const MOST_SHOWN = 500;
/** More than this many in one file start folded, so that its code can still be read. */
const MOST_UNFOLDED = 8;
const DISMISSALS_KEPT = 5000;
const SAVE_DELAY_MS = 1000;

/** By run, and then by the finding's place in its list. */
type StoredAnchors = Record<string, Record<number, Anchor & { uri: string }> | undefined>;

const linesOf = (text: string) => text.split(/\r\n?|\n/);

/** The findings of some runs as comments, which outlive a reload where the user's edits left them. */
export class FindingComments {
  readonly #controller = vscode.comments.createCommentController("dwf.findings", t("Workflow findings"));
  readonly #runs = new Map<string, LocatedRun>();
  readonly #memory: vscode.Memento;
  readonly #anchors: StoredAnchors;
  readonly #subscriptions: vscode.Disposable[];
  #threads: FindingThread[] = [];
  #dismissed: Set<string>;
  #latest: Promise<unknown> = Promise.resolve();
  #saving?: NodeJS.Timeout;

  constructor(private readonly services: EditorServices) {
    this.#memory = services.context.workspaceState;
    this.#anchors = structuredClone(this.#memory.get<StoredAnchors>(ANCHORS, {}));
    this.#dismissed = new Set(this.#memory.get<string[]>(DISMISSED, []));
    this.#subscriptions = [
      vscode.workspace.onDidOpenTextDocument((document) => this.#follow(document)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) =>
        this.#follow(document, contentChanges),
      ),
      vscode.workspace.onDidRenameFiles(({ files }) => void this.#rename(files)),
    ];
  }

  /** The most severe of the newest run first. */
  get threads(): readonly FindingThread[] {
    return this.#threads;
  }

  /** Shows the findings of these runs, and no others. */
  show(runs: LocatedRun[]): Promise<void> {
    return this.#inTurn(async () => {
      const wanted = new Set(runs.map(({ summary }) => summary.runId));
      const gone = [...this.#runs.keys()].filter((runId) => !wanted.has(runId));
      const added = runs.filter(({ summary }) => !this.#runs.has(summary.runId));
      if (gone.length + added.length === 0) return;
      this.#remove(({ run }) => !wanted.has(run.summary.runId));
      for (const runId of gone) this.#runs.delete(runId);
      for (const run of added.reverse()) await this.#add(run);
      this.#saveSoon();
    });
  }

  /** A later run that finds the same again does not bring it back. */
  dismiss(threads: readonly FindingThread[]): void {
    const keys = new Set(threads.map(({ key }) => key));
    this.#dismissed = new Set([...this.#dismissed, ...keys].slice(-DISMISSALS_KEPT));
    this.#remove(({ key }) => keys.has(key));
    this.#save();
  }

  restoreDismissed(): Promise<void> {
    this.#dismissed.clear();
    return this.#redraw();
  }

  dispose(): void {
    if (this.#saving) this.#save();
    for (const each of [this.#controller, ...this.#subscriptions]) each.dispose();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const failed = (error: unknown) => this.services.log.error(`Cannot show findings: ${messageOf(error)}`);
    return (this.#latest = this.#latest.then(work).catch(failed));
  }

  #redraw(): Promise<void> {
    return this.#inTurn(async () => {
      this.#remove(() => true);
      for (const run of [...this.#runs.values()]) await this.#add(run);
      this.#save();
    });
  }

  async #add(run: LocatedRun): Promise<void> {
    const { runId, name } = run.summary;
    this.#runs.set(runId, run);
    const { value } = (await run.runs.load(runId, "brief")).state;
    const anchors = (this.#anchors[runId] ??= {});
    const placed = bySeverity(findingsOf(value))
      .slice(0, MOST_SHOWN)
      .flatMap((finding) => {
        const path = workspacePath(run.workspace, finding.place.path);
        if (path === undefined) return [];
        const uri = anchors[finding.index]?.uri ?? vscode.Uri.joinPath(run.folder.uri, path).toString();
        const identity = [run.workspace, name, path, finding.headline, finding.code ?? finding.place.line];
        return { finding, uri, key: sha256(JSON.stringify(identity)).slice(0, 16) };
      });
    const icon = vscode.Uri.file(this.services.context.asAbsolutePath("media/icon.png"));
    const added: FindingThread[] = [];
    for (const [address, inFile] of groupBy(placed, ({ uri }) => uri)) {
      const uri = vscode.Uri.parse(address);
      const lines = await linesNow(run, uri);
      if (!lines) continue;
      const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
      for (const { finding, key } of inFile) {
        const { index, place, code } = finding;
        const anchor = (anchors[index] ??= { uri: address, ...anchorAt(lines, (place.line ?? 1) - 1, code) });
        if (this.#dismissed.has(key)) continue;
        const thread = new FindingThread(this.#controller, run, finding, key, uri, anchor, icon);
        thread.view.collapsibleState = inFile.length > MOST_UNFOLDED ? Collapsed : Expanded;
        thread.follow(lines);
        added.push(thread);
        this.#threads.splice(added.length - 1, 0, thread);
      }
    }
    this.#announce();
  }

  #remove(isGone: (thread: FindingThread) => boolean): void {
    for (const { view } of this.#threads.filter(isGone)) view.dispose();
    this.#threads = this.#threads.filter((thread) => !isGone(thread));
    this.#announce();
  }

  #announce(): void {
    void vscode.commands.executeCommand("setContext", "dwf.hasFindings", this.#threads.length > 0);
  }

  #follow(document: vscode.TextDocument, edits?: readonly vscode.TextDocumentContentChangeEvent[]): void {
    const address = document.uri.toString();
    const threads = this.#threads.filter(({ uri }) => uri.toString() === address);
    if (threads.length === 0 || edits?.length === 0) return;
    const lines = linesOf(document.getText());
    for (const thread of threads) thread.follow(lines, edits);
    this.#saveSoon();
  }

  /** A comment cannot change its file, so all are made again. */
  async #rename(files: vscode.FileRenameEvent["files"]): Promise<void> {
    let hasMoved = false;
    for (const anchor of Object.values(this.#anchors).flatMap((ofRun) => Object.values(ofRun ?? {}))) {
      const move = files.find(({ oldUri }) => `${anchor.uri}/`.startsWith(`${oldUri.toString()}/`));
      if (move) anchor.uri = move.newUri.toString() + anchor.uri.slice(move.oldUri.toString().length);
      hasMoved ||= move !== undefined;
    }
    if (hasMoved) await this.#redraw();
  }

  #saveSoon(): void {
    this.#saving ??= setTimeout(() => this.#save(), SAVE_DELAY_MS);
  }

  #save(): void {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    const shown = Object.entries(this.#anchors).filter(([runId]) => this.#runs.has(runId));
    void this.#memory.update(ANCHORS, Object.fromEntries(shown));
    void this.#memory.update(DISMISSED, [...this.#dismissed]);
  }
}

/** As the user sees the file, unsaved edits included. Undefined if it is gone, or is no text. */
async function linesNow(run: LocatedRun, uri: vscode.Uri): Promise<string[] | undefined> {
  const opened = () => vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  const world = worldOf(run);
  const read = async () => (await world.readText(world.locate(uri.fsPath))).text;
  const saved = opened() ? undefined : await read().catch(() => undefined);
  const text = opened()?.getText() ?? saved;
  return text === undefined ? undefined : linesOf(text);
}
