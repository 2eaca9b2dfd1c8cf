import { t } from "@vscode/l10n";
import type * as vscode from "vscode";
import { SettingProblems } from "../../app/checkSettings";
import type { Project } from "../../app/project";
import { resume, type ResumeRequest } from "../../app/resume";
import { vanishedDuring } from "../../protocol/state/commandChanges";
import type { OwnedRun, RunListener } from "../../runs/api";
import type { Prompts } from "../needsYou/prompts";
import { command, GuidedRefusal, showFailure } from "../ui/notify";
import { announceSettled, announceStall, announceVanished } from "./announce";

/** A resume that is refused for want of a model offers the choice of another. */
export async function resumeOrGuide(project: Project, runId: string, request: ResumeRequest): Promise<void> {
  await resume(project, runId, request).catch((error: unknown) => {
    if (!(error instanceof SettingProblems)) throw error;
    throw new GuidedRefusal(error.message, {
      [t("Choose Model")]: command("dwf.resumeWithModel", { runId }),
    });
  });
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
      announceSettled(state, (settings) => resumeOrGuide(project, owned.runId, { settings, agreed: true }));
    })
    .catch(showFailure);
  return owned;
}
