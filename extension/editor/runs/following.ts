import { t } from "@vscode/l10n";
import type * as vscode from "vscode";
import { SettingProblems } from "../../app/checkSettings";
import type { Project } from "../../app/project";
import { resume, type ResumeRequest } from "../../app/resume";
import { vanishedDuring } from "../../protocol/state/commandChanges";
import { summarise } from "../../protocol/state/summary";
import type { OwnedRun, RunListener } from "../../runs/api";
import { announcePause } from "../needsYou/pause";
import type { Prompts } from "../needsYou/prompts";
import { command, GuidedRefusal, showFailure } from "../ui/notify";
import { announceSettled, announceStall, announceVanished } from "./announce";

/** The runs for which a resume is on its way. A double click must not ask for a second. */
const resuming = new Set<string>();

/** A resume that is refused for want of a model offers the choice of another. */
export async function resumeOrGuide(project: Project, runId: string, request: ResumeRequest): Promise<void> {
  if (resuming.has(runId)) return;
  resuming.add(runId);
  try {
    await resume(project, runId, request);
  } catch (error) {
    if (!(error instanceof SettingProblems)) throw error;
    throw new GuidedRefusal(error.message, {
      [t("Choose Model")]: command("dwf.resumeWithModel", { runId }),
    });
  } finally {
    resuming.delete(runId);
  }
}

/** Tells the user what becomes of a run that this window owns. */
export async function follow(
  project: Project,
  prompts: Prompts,
  log: vscode.LogOutputChannel,
  begin: (listener: RunListener) => Promise<OwnedRun>,
): Promise<OwnedRun> {
  const openedAt = Date.now();
  const owned = await begin((events, state) => {
    for (const event of events) {
      if (event.type === "run-stalled" && event.at >= openedAt) announceStall(state, event.silentMs);
      if (event.type === "command-ended") announceVanished(state, vanishedDuring(event, state));
    }
    prompts.update(project.runs, state);
  });
  log.info(`${owned.runId} is running.`);
  owned.settled
    .then((state) => {
      log.info(`${owned.runId} ${state.status}. ${state.reason ?? ""} ${state.error?.message ?? ""}`);
      const summary = summarise(state);
      if (summary.pause) announcePause(project.runs, summary);
      else announceSettled(project, state);
    })
    .catch(showFailure);
  return owned;
}
