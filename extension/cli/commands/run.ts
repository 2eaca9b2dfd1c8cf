import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../protocol/errors";
import { findSaved, nameProblem, noHeader, type SavedFile, savedNames } from "../../app/saved/library";
import { readSource } from "../../app/scripts/sourceFile";
import { type LaunchFlags, launchScript } from "../launching";
import { compileToRun } from "../scriptFile";

/** A bare word is a name first, so that a program or folder called `review` does not hide the workflow. */
function savedAs(target: string): SavedFile | undefined {
  const exists = fs.existsSync(target);
  if (nameProblem(target) || (exists && target.endsWith(".ts"))) return undefined;
  const saved = findSaved(process.cwd(), target);
  if (saved || exists || target.endsWith(".ts")) return saved;
  throw new Refusal(`There is no such file or saved workflow: ${target}. ${savedNames(process.cwd())}`);
}

export function run(target: string, flags: LaunchFlags): Promise<number> {
  const saved = savedAs(target);
  const file = saved?.path ?? target;
  const script = compileToRun(file, readSource(file));
  if (saved && !script.header) throw new Refusal(`Cannot run ${file} by name. ${noHeader()}`);
  const name = path.basename(file).replace(/(\.dwf)?\.ts$/, "");
  return launchScript({ name, scriptPath: path.resolve(file), script }, flags);
}
