import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { findRun } from "../../app/folders";
import type { RunSummary } from "../../protocol/state/summary";
import type { EditorProject, LocatedRun } from "../services";

/** The runs of every folder of the workspace, whichever process owns them. */
export class RunDirectory {
  readonly #opened = new Map<string, Promise<EditorProject>>();
  readonly #listed = new Map<string, LocatedRun[]>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #removed = new vscode.EventEmitter<string>();
  /** Gives the id of a run that was deleted, or whose folder left the workspace. */
  readonly onDidRemove = this.#removed.event;
  #all: LocatedRun[] = [];
  #byId = new Map<string, LocatedRun>();

  constructor(
    private readonly openProject: (folder: vscode.WorkspaceFolder) => Promise<EditorProject>,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Newest first, as last listed. */
  get all(): readonly LocatedRun[] {
    return this.#all;
  }

  get(runId: string): LocatedRun | undefined {
    return this.#byId.get(runId);
  }

  /** Reads afresh, since the list that is watched trails a run that has just started or stopped. */
  async find(runId: string): Promise<LocatedRun> {
    const known = this.get(runId);
    return findRun(known ? [known] : await this.projects(), runId);
  }

  projects(): Promise<EditorProject[]> {
    // A folder that cannot be opened was logged when it was added, and must not hide the others.
    const opening = (vscode.workspace.workspaceFolders ?? []).map((folder) =>
      this.projectOf(folder).catch(() => []),
    );
    return Promise.all(opening).then((projects) => projects.flat());
  }

  projectOf(folder: vscode.WorkspaceFolder): Promise<EditorProject> {
    const key = folder.uri.toString();
    const opened = this.#opened.get(key) ?? this.#open(folder);
    this.#opened.set(key, opened);
    return opened;
  }

  /** Follows the workspace's folders from now on. */
  follow(): vscode.Disposable {
    const open = (folder: vscode.WorkspaceFolder) =>
      void this.projectOf(folder).catch((error) =>
        this.log.error(`Cannot list the runs of ${folder.name}: ${messageOf(error)}`),
      );
    setImmediate(() => vscode.workspace.workspaceFolders?.forEach(open));
    return vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      added.forEach(open);
      for (const { uri } of removed) void this.#close(uri.toString());
    });
  }

  async close(): Promise<void> {
    this.#changed.dispose();
    this.#removed.dispose();
    await Promise.all([...this.#opened.keys()].map((key) => this.#close(key)));
  }

  async #open(folder: vscode.WorkspaceFolder): Promise<EditorProject> {
    const project = await this.openProject(folder);
    project.runs.watchList((summaries: RunSummary[]) => {
      const key = folder.uri.toString();
      if (!this.#opened.has(key)) return;
      this.#listed.set(
        key,
        summaries.map((summary) => ({ ...project, summary })),
      );
      this.#publish();
    });
    return project;
  }

  async #close(key: string): Promise<void> {
    const opened = this.#opened.get(key);
    this.#opened.delete(key);
    this.#listed.delete(key);
    this.#publish();
    await opened?.then(({ runs }) => runs.close()).catch((error) => this.log.error(messageOf(error)));
  }

  #publish(): void {
    const before = this.#byId;
    this.#all = [...this.#listed.values()].flat().sort((a, b) => b.summary.startedAt - a.summary.startedAt);
    this.#byId = new Map(this.#all.map((run) => [run.summary.runId, run]));
    for (const runId of before.keys()) if (!this.#byId.has(runId)) this.#removed.fire(runId);
    this.#changed.fire();
  }
}
