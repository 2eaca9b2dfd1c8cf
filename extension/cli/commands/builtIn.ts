import { type BuiltIn, builtInPath, expertRunName } from "../../app/builtIns";
import { readSource } from "../../app/scripts/sourceFile";
import { Refusal } from "../../protocol/errors";
import { type LaunchFlags, launchScript } from "../launching";
import { compileToRun } from "../scriptFile";
import { EXIT } from "../terminal";

function launchBuiltIn(name: BuiltIn, args: Record<string, string | undefined>, flags: LaunchFlags) {
  const arg = { ...flags.arg };
  for (const [key, value] of Object.entries(args)) {
    if (value === undefined) continue;
    if (key in arg) throw new Refusal(`The ${key} is given twice. Leave out --arg ${key}.`);
    arg[key] = value;
  }
  const scriptPath = builtInPath(__dirname, name);
  const script = compileToRun(scriptPath, readSource(scriptPath));
  return launchScript(
    { name: args.task ? expertRunName(args.task) : name, scriptPath, script },
    { ...flags, arg },
  );
}

export function expert(task: string, flags: LaunchFlags): Promise<number> {
  if (task.trim() === "") throw new Refusal('Say what to do, as in: dwf expert "add a --json flag".');
  return launchBuiltIn("expert", { task }, flags);
}

export function review(flags: LaunchFlags & { base?: string; focus?: string; print?: boolean }) {
  if (!flags.print)
    return launchBuiltIn("review", { base: flags.base, focus: flags.focus }, { ...flags, readOnly: true });
  process.stdout.write(readSource(builtInPath(__dirname, "review")));
  return EXIT.ok;
}
