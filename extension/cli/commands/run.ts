import { findScript, requireHeaderIfSaved } from "../../app/scripts/findScript";
import { readSource } from "../../app/scripts/sourceFile";
import { type LaunchFlags, launchScript } from "../launching";
import { compileToRun } from "../scriptFile";

export function run(target: string, flags: LaunchFlags): Promise<number> {
  const found = findScript(process.cwd(), target);
  const file = found.isSaved ? found.path : target;
  const script = compileToRun(file, readSource(file));
  requireHeaderIfSaved(found, script.header);
  return launchScript({ name: found.name, scriptPath: found.path, script }, flags);
}
