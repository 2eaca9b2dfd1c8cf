import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { StepId } from "../../protocol/events";
import type { FileReference } from "../../protocol/panels/messages";
import type { SourceRange } from "../../protocol/script";
import { byHand } from "../ui/byHand";
import type { RunState } from "../../protocol/state/runState";
import { scriptAsItRan } from "../runs/runScript";
import type { EditorServices, LocatedRun } from "../services";
import type { Panel } from "./Panel";
import { RunFeed } from "./RunFeed";
import { editorRange } from "./ScriptFollower";
import { withCutOffCommands } from "../../app/undo";

export class RunView {
  readonly #located: Promise<LocatedRun>;
  #feed?: RunFeed;
  #stopWatching?: () => void;
  #state?: RunState;
  #toSelect?: StepId;

  constructor(
    services: EditorServices,
    readonly panel: Panel,
    private readonly runId: string,
    located?: LocatedRun,
  ) {
    this.#located = located ? Promise.resolve(located) : services.findRun(runId);
    // The run was deleted while its tab was waiting to be restored.
    this.#located.catch((error) => error instanceof Refusal && void panel.view.dispose());
    this.#located
      .then((run) => (run.summary.reason === "interrupted" ? withCutOffCommands(run, runId) : undefined))
      .catch(panel.showProblem);
    const execute = (command: string, ...args: unknown[]) =>
      vscode.commands.executeCommand(`dwf.${command}`, runId, ...args);
    panel.own({ dispose: () => this.#stopWatching?.() });
    panel.on({
      ready: () => this.#watch(),
      applied: () => this.#feed?.applied(),
      openNode: ({ nodeId }) => this.#feed?.openNode(nodeId),
      runAction: ({ action }) => vscode.commands.executeCommand(`dwf.${action}`, byHand({ runId })),
      answer: ({ id }) => execute("answer", id),
      fillHole: ({ id }) => execute("fillHole", id),
      askAction: async ({ action, nodeId }) =>
        (await this.#located).runs.control(runId, { kind: action, nodeId }),
      askAgain: ({ nodeId }) => execute("askAgain", nodeId),
      openArtifact: ({ artifactId, version }) => execute("openArtifact", artifactId, version),
      reviewChanges: ({ path, commands }) =>
        execute(commands ? "reviewCommandChanges" : "reviewChanges", path),
      undo: ({ paths, commands, leftOver }) =>
        execute(commands ? "undoCommands" : "undoRun", { paths, leftOver }),
      worktree: ({ action, name, path }) => execute(`${action}Worktree`, name, path),
      redo: () => execute("redoRun"),
      showRun: (other) => vscode.commands.executeCommand("dwf.showRun", other.runId),
      openFile: (reference) => this.#openFile(reference),
      reveal: ({ range }) => this.#reveal(range),
    });
  }

  select(nodeId: StepId): void {
    if (this.#feed) this.panel.post({ type: "selectNode", nodeId });
    else this.#toSelect = nodeId;
  }

  async #watch(): Promise<void> {
    const { runs } = await this.#located;
    this.#stopWatching?.();
    if (this.panel.closed) return;
    const feed = (this.#feed = new RunFeed(
      (message) => this.panel.post(message),
      (blob) => runs.reusedTranscript(this.runId, blob),
    ));
    if (this.#toSelect) this.select(this.#toSelect);
    this.#toSelect = undefined;
    this.#stopWatching = runs.watch(
      this.runId,
      (events, state) => {
        this.#state = state;
        feed.add(events);
      },
      this.panel.showProblem,
    );
  }

  /** The path was written by a model, so it may lead anywhere or nowhere. */
  async #openFile({ path: given, line = 1 }: FileReference): Promise<void> {
    const { folder } = await this.#located;
    const uri = vscode.Uri.file(path.resolve(folder.uri.fsPath, given.replaceAll("\\", "/")));
    if (!vscode.workspace.getWorkspaceFolder(uri))
      throw new Refusal(t("{0} is outside the workspace, so it was not opened.", given));
    await vscode.workspace.fs.stat(uri).then(undefined, () => {
      throw new Refusal(t("There is no file {0} in {1}.", given, folder.name));
    });
    const row = Math.max(0, line - 1);
    await this.panel.showBeside(uri, new vscode.Range(row, 0, row, 0));
  }

  /** Positions belong to the script as it ran, so an edited file gives way to the run's own copy. */
  async #reveal(range: SourceRange): Promise<void> {
    await this.panel.showBeside(
      await scriptAsItRan(await this.#located, this.#state!),
      editorRange(range),
      true,
    );
  }
}
