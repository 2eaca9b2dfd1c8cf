// The commands that make findings, act on them and hand them on.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { workspacePath } from "../../app/findings";
import { Refusal } from "../../protocol/errors";
import { findingWords } from "../../wording/findings";
import { oneLine } from "../../wording/text";
import type { registerCommands } from "../commands/register";
import { newWorkflow } from "../commands/newWorkflow";
import { confirmBuiltIn, exportReport, REVIEW, startReview } from "../commands/review";
import { SETTLED } from "../runs/runFilters";
import type { Panels } from "../panels";
import type { RunDirectory } from "../runs/runDirectory";
import type { EditorServices, LocatedRun } from "../services";
import { FindingComments } from "./FindingComments";
import type { FindingThread } from "./FindingThread";

/** Of each workflow, the newest run that completed. So a run that finds nothing clears what the one before it found. */
function runsToShow(newestFirst: readonly LocatedRun[]): LocatedRun[] {
  const newest = new Map<string, LocatedRun>();
  for (const run of newestFirst) {
    const { name, status, rehearsal } = run.summary;
    const workflow = `${run.workspace}\0${name}`;
    if (status === "completed" && !rehearsal && !newest.has(workflow)) newest.set(workflow, run);
  }
  return [...newest.values()].filter(({ summary }) => summary.findings);
}

export function registerFindings(
  services: EditorServices,
  directory: RunDirectory,
  panels: Panels,
  { register, onRun }: ReturnType<typeof registerCommands>,
): vscode.Disposable {
  let made: FindingComments | undefined;
  const comments = () => (made ??= new FindingComments(services));

  async function refresh(all = directory.all): Promise<void> {
    const runs = runsToShow(all);
    if (made || runs.length > 0) await comments().show(runs);
  }

  /** A comment's button passes its thread. From the palette, it is the finding nearest the cursor. */
  function threadOf(given: unknown): FindingThread {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    const distance = ({ anchor }: FindingThread) => Math.abs(anchor.line - (selection?.active.line ?? 0));
    const { threads } = comments();
    const thread =
      threads.find(({ view }) => view === given) ??
      threads
        .filter(({ uri }) => uri.toString() === document?.uri.toString())
        .sort((a, b) => distance(a) - distance(b))[0];
    if (thread) return thread;
    throw new Refusal(t("This file has no findings."));
  }

  register("startReview", (given) => startReview(services, panels, given));
  register("copyReview", () => newWorkflow(services.context, REVIEW));
  onRun("exportReport", SETTLED, exportReport);
  register("showFindings", async (runId) => {
    // The list of runs trails one that has just ended.
    const named = typeof runId === "string" ? await directory.find(runId) : undefined;
    await refresh(directory.all.map((run) => (run.summary.runId === runId ? named! : run)));
    const { threads } = comments();
    const first =
      typeof runId === "string" ? threads.find(({ run }) => run.summary.runId === runId) : threads[0];
    if (!first && typeof runId === "string") return panels.showRun(runId);
    if (!first) throw new Refusal(t("No findings are open."));
    await vscode.commands.executeCommand("workbench.action.focusCommentsPanel");
    await vscode.window.showTextDocument(first.uri, { selection: first.range });
  });
  register("dismissFinding", (given) => comments().dismiss([threadOf(given)]));
  register("dismissAllFindings", () => comments().dismiss(comments().threads));
  register("restoreFindings", () => comments().restoreDismissed());
  register("fixFinding", (given) => {
    const { run, finding, uri, anchor } = threadOf(given);
    const path = workspacePath(run.workspace, uri.fsPath) ?? finding.place.path;
    return confirmBuiltIn(services, panels, "fix", {
      folder: run.folder,
      name: t("Fix: {0}", oneLine(finding.headline.replaceAll("`", "") || path, 50)),
      args: { path, line: anchor.line + 1, finding: findingWords(finding) },
    });
  });
  return vscode.Disposable.from(
    directory.onDidChange(() => void refresh()),
    { dispose: () => made?.dispose() },
  );
}
