import path from "node:path";
import { type LaunchFlags, launchScript } from "../launching";
import { compileToRun, readSource } from "../scriptFile";

export function run(file: string, flags: LaunchFlags): Promise<number> {
  const script = compileToRun(file, readSource(file));
  const name = path.basename(file).replace(/(\.dwf)?\.ts$/, "");
  return launchScript({ name, scriptPath: path.resolve(file), script }, flags);
}
