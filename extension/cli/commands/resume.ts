import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { describeCall } from "../../wording/words";
import type { ResumeOptions } from "../../runs/api";
import { cutOffCommands } from "../../runs/resumable";
import { approve } from "../launching";
import { attend } from "../progress";
import { commandChoices, type CommandFlags, type RunFlags, settingsFrom } from "../settings";
import { agrees, hasKeyboard, plain, printAside } from "../terminal";
import { findRun } from "../workspaceRuns";

type ResumeFlags = RunFlags & CommandFlags;

export async function resume(run: string, flags: ResumeFlags): Promise<number> {
  const { runs, runId } = await findRun(run);
  return attend(runs, flags.json, (listener) =>
    runs.resume(runId, (state) => decide(state, flags), listener),
  );
}

async function decide(state: RunState, flags: ResumeFlags): Promise<ResumeOptions> {
  const settings = settingsFrom(flags, state.settings);
  const cutOff = flags.rerunCommands ? [] : cutOffCommands(state);
  if (cutOff.length > 0) {
    const commands = cutOff.map((call) => `\n  ${describeCall(call)}`).join("");
    const warning = `A command was cut off, and may have had its effect:${commands}`;
    if (!hasKeyboard()) throw new Refusal(`${warning}\nPass --rerun-commands to run it again.`);
    printAside(plain(warning));
    if (!(await agrees("Run it again?"))) throw new Refusal("The run was not resumed.");
  }
  await approve({ ...state.origin!, settings }, flags, "Resume it?");
  return { settings, rerunCommands: true, commands: commandChoices(flags) };
}
