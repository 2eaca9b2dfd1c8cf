import path from "node:path";
import { Refusal } from "../../protocol/errors";
import { readSource } from "../../app/scripts/sourceFile";
import { type LaunchFlags, launchScript } from "../launching";
import { compileToRun } from "../scriptFile";

export function expert(task: string, flags: LaunchFlags): Promise<number> {
  if (task.trim() === "") throw new Refusal('Say what to do, as in: dwf expert "add a --json flag".');
  if (flags.arg?.task !== undefined) throw new Refusal("The task is given twice. Leave out --arg task.");
  const scriptPath = path.join(__dirname, "expert.dwf.ts");
  const script = compileToRun(scriptPath, readSource(scriptPath));
  return launchScript({ name: "expert", scriptPath, script }, { ...flags, arg: { ...flags.arg, task } });
}
