import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { StepId } from "../../protocol/events";
import { isPicture } from "../../protocol/state/outcome";
import type { SourceRange } from "../../protocol/script";
import { byHand } from "../ui/byHand";
import type { RunState } from "../../protocol/state/runState";
import { artifactUri } from "../runs/runFiles";
import { scriptAsItRan } from "../runs/runScript";
import type { EditorServices, LocatedRun } from "../services";
import { openReference } from "./openReference";
import type { Panel } from "./Panel";
import { RunFeed } from "./RunFeed";
import { editorRange } from "./ScriptFollower";
import { withCutOffCommands } from "../../app/undo";

/** A step, or a dashboard. */
export type RunPart = StepId | { artifactId: string };

export class RunView {
  readonly #located: Promise<LocatedRun>;
  #feed?: RunFeed;
  #stopWatching?: () => void;
  #state?: RunState;
  #toSelect?: RunPart;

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
      saveArtifact: ({ artifactId, version }) => execute("saveArtifact", artifactId, version),
      readArtifact: ({ file }) => this.#readArtifact(file),
      reviewChanges: ({ path, commands }) =>
        execute(commands ? "reviewCommandChanges" : "reviewChanges", path),
      undo: ({ paths, commands, leftOver }) =>
        execute(commands ? "undoCommands" : "undoRun", { paths, leftOver }),
      worktree: ({ action, name, path }) => execute(`${action}Worktree`, name, path),
      redo: () => execute("redoRun"),
      showRun: (other) => vscode.commands.executeCommand("dwf.showRun", other.runId),
      openFile: async (reference) => openReference(panel, (await this.#located).folder, reference),
      reveal: ({ range }) => this.#reveal(range),
    });
  }

  select(part: RunPart): void {
    if (!this.#feed) this.#toSelect = part;
    else if (typeof part === "string") this.panel.post({ type: "selectNode", nodeId: part });
    else this.panel.post({ type: "selectDashboard", artifactId: part.artifactId });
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

  async #readArtifact(file: string): Promise<void> {
    const artifact = this.#state?.artifacts.find((each) => each.file === file);
    if (!artifact) return;
    const bytes = Buffer.from(await vscode.workspace.fs.readFile(artifactUri(this.runId, file, "content")));
    const content = isPicture(artifact)
      ? `data:${artifact.contentType};base64,${bytes.toString("base64")}`
      : bytes.toString();
    this.panel.post({ type: "artifactContent", file, content });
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
