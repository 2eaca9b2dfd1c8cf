import { resume as resumeRun } from "../../app/resume";
import { seeThrough } from "../progress";
import { findRun } from "../project";
import { commandChoices, type CommandFlags, type RunFlags, settingsFrom } from "../settings";

export async function resume(run: string, flags: RunFlags & CommandFlags): Promise<number> {
  const { runId, ...project } = await findRun(run, flags);
  // Reading a long run takes time, so it is read here only if a flag adds to its settings.
  const allowed = flags.allowCommand && (await project.runs.load(runId)).state.settings.allowedCommands;
  const request = {
    settings: settingsFrom(flags, allowed),
    commands: commandChoices(flags),
    fresh: flags.fresh,
  };
  return seeThrough(project.runs, await resumeRun(project, runId, request), flags);
}
