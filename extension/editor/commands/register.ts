import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import { isByHand } from "../ui/byHand";
import { EXPERT, startExpert } from "./expert";
import { deleteRun } from "../../app/deleteRun";
import { resumeOrGuide } from "../runs/following";
import type { Prompts } from "../needsYou/prompts";
import { showFailure } from "../ui/notify";
import type { Panels } from "../panels";
import type { RunPart } from "../panels/RunView";
import type { RunDirectory } from "../runs/runDirectory";
import {
  AMENDABLE,
  ANY,
  RESUMABLE,
  type RunFilter,
  RUNNING,
  SETTLED,
  UNFINISHED,
  WAITING,
} from "../runs/runFilters";
import type { RunStates } from "../runs/runStates";
import type { EditorServices } from "../services";
import type { Row } from "../tree/row";
import { type Amendment, amendmentOf, askAgain, clearCache, runToRepeat } from "./amend";
import { openArtifact, pickArtifact, saveArtifact } from "./artifacts";
import { withCutOffCommands } from "../../app/undo";
import { redoChanges, reviewChanges, undoChanges } from "./changes";
import {
  answer,
  type ChosenRun,
  pickAndRaiseBudget,
  requireResumable,
  resumeRun,
  retryAsk,
  stopAsk,
  stopRun,
} from "./control";
import { pickRunModels, selectDefaultModel } from "./models";
import { newWorkflow } from "./newWorkflow";
import { confirmScript, openScript } from "./scripts";
import { pickRun, pickScript } from "./targets";
import type { UndoScope } from "../../protocol/state/selectors";
import { discardLeftWorktree, mergeLeftWorktree, reviewWorktree, showPool } from "./worktrees";

interface Parts {
  services: EditorServices;
  directory: RunDirectory;
  states: RunStates;

  prompts: Prompts;
  panels: Panels;
}

export function registerCommands({ services, directory, states, prompts, panels }: Parts) {
  function register(name: string, action: (...args: unknown[]) => unknown): void {
    const guarded = async (...args: unknown[]) => {
      try {
        await action(...args);
      } catch (error) {
        if (!(error instanceof Refusal)) services.log.error(error as Error);
        showFailure(error);
      }
    };
    services.context.subscriptions.push(vscode.commands.registerCommand(`dwf.${name}`, guarded));
  }

  const onScript = (name: string, action: (uri: vscode.Uri) => unknown) =>
    register(name, async (target) => {
      const uri = await pickScript(target);
      if (uri) await action(uri);
    });

  /**
   * Registers a command about a run. It is called with a run id and further arguments, or with the object of
   * a row or button, or from the palette with nothing, in which case the user picks the run.
   */
  const onRun = <Rest extends unknown[]>(
    name: string,
    filter: RunFilter,
    action: (run: ChosenRun, ...rest: Rest) => unknown,
  ) =>
    register(name, async (...args) => {
      const row = typeof args[0] === "object" ? (args[0] as Row | null) : null;
      const [runId, ...rest] = row ? [row.runId, row.subject] : args;
      const run = typeof runId === "string" ? await directory.find(runId) : await pickRun(directory, filter);
      if (run) await action({ ...run, byHand: isByHand(row) }, ...(rest as Rest));
    });

  const onArtifact = (name: string, action: typeof openArtifact) =>
    onRun(name, ANY, async (run, artifactId?: string, version?: number) => {
      const artifact = await pickArtifact(await states.of(run), artifactId, version);
      if (artifact) await action(run, artifact);
    });

  onScript("run", (uri) => confirmScript(services, panels, { uri }));
  onScript("rehearse", (uri) => confirmScript(services, panels, { uri, rehearsal: true }));
  onScript("preview", (uri) => panels.preview(uri));
  register("newWorkflow", () => newWorkflow(services.context));
  register("startExpert", (task) => startExpert(services, panels, task));
  register("copyExpert", () => newWorkflow(services.context, EXPERT));
  register("selectModel", () => selectDefaultModel(services.models));
  register("openManual", () =>
    vscode.commands.executeCommand(
      "markdown.showPreview",
      vscode.Uri.joinPath(services.context.extensionUri, "docs/editor.md"),
    ),
  );
  register("showLog", () => services.log.show());

  onRun("showRun", ANY, ({ summary }, part?: RunPart) => panels.showRun(summary.runId, part));
  onRun("openScript", ANY, async (run, line?: number) => openScript(run, await states.of(run), line));
  onRun("copyRunId", ANY, ({ summary }) => vscode.env.clipboard.writeText(summary.runId));

  onRun("deleteRun", SETTLED, (run) => deleteRun(run, run.summary.runId));
  onArtifact("openArtifact", openArtifact);
  onArtifact("saveArtifact", saveArtifact);

  // One action under two names: a run that has ended is run again, and one that is working is changed.
  for (const [command, filter] of [
    ["runAgain", ANY],
    ["amendRun", RUNNING],
  ] as const) {
    register(command, async (target) => {
      const named = target instanceof vscode.Uri ? target : undefined;
      const { runId, uri, name, settings } = (
        typeof target === "string" ? { runId: target } : (target ?? {})
      ) as Amendment & { runId?: string };
      const run = runId ? await directory.find(runId) : await runToRepeat(directory, filter, named);
      if (!run) return;
      const request = await amendmentOf(run, await states.of(run), { uri, name, settings });
      // Chat names a draft, and does so whenever the model is done.
      await confirmScript(services, panels, { ...request, keepsFocus: uri !== undefined });
    });
  }
  onRun("askAgain", AMENDABLE, async (run, nodeId?: string) => {
    const request = await askAgain(run, await states.of(run), nodeId);
    if (request) await confirmScript(services, panels, request);
  });
  register("clearCache", clearCache);

  onRun("answer", WAITING, async (run, id?: string) => answer(prompts, run, await states.of(run), id));
  onRun("stopRun", RUNNING, stopRun);
  onRun("stopAsk", RUNNING, async (run, nodeId?: string) => stopAsk(run, await states.of(run), nodeId));
  onRun("retryAsk", RUNNING, async (run, nodeId?: string) => retryAsk(run, await states.of(run), nodeId));
  onRun("raiseBudget", UNFINISHED, async (run) => pickAndRaiseBudget(run, await states.of(run)));
  onRun("resumeRun", RESUMABLE, resumeRun);
  onRun("resumeWithModel", RESUMABLE, async (run) => {
    requireResumable(run);
    const settings = await pickRunModels(services.models, await states.of(run));
    if (settings) await resumeOrGuide(run, run.summary.runId, { settings, agreed: run.byHand });
  });

  type Paths = string | string[] | UndoScope | null;
  const scopeOf = (given: Paths | undefined, commands: boolean): UndoScope => ({
    ...(typeof given === "string" || Array.isArray(given) ? { paths: [given].flat() } : given),
    commands,
  });
  const onFiles = (name: string, change: (run: ChosenRun, paths?: Paths) => Promise<void>) =>
    onRun(name, SETTLED, (run, paths?: Paths) =>
      change(run, paths).finally(() => states.forget(run.summary.runId)),
    );
  const review = (commands: boolean) => async (run: ChosenRun, paths?: Paths) =>
    reviewChanges(run, await withCutOffCommands(run, run.summary.runId), scopeOf(paths, commands));
  onRun("reviewChanges", ANY, review(false));
  onRun("reviewCommandChanges", ANY, review(true));
  onFiles("undoRun", (run, paths) => undoChanges(run, scopeOf(paths, false)));
  onFiles("undoCommands", (run, paths) => undoChanges(run, scopeOf(paths, true)));
  onFiles("redoRun", redoChanges);

  const onWorktree = (name: string, change: typeof mergeLeftWorktree) =>
    onRun(name, SETTLED, async (run, worktree?: string) =>
      change(run, await states.of(run), worktree).finally(() => states.forget(run.summary.runId)),
    );
  onWorktree("mergeWorktree", mergeLeftWorktree);
  onWorktree("discardWorktree", discardLeftWorktree);
  onRun("reviewWorktree", ANY, async (run, worktree: string, path?: string) =>
    reviewWorktree(run, await states.of(run), worktree, path),
  );
  register("showWorktreePool", async () => {
    for (const project of await services.projects()) await showPool(project);
  });

  return { register, onRun };
}
