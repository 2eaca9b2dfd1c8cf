import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { Refusal } from "../../protocol/errors";
import type { ScriptHeader } from "../../protocol/script";
import { findSaved, nameProblem, noHeader, savedNames } from "../saved/library";
import { scriptName } from "./drafts";

export interface FoundScript {
  name: string;
  path: string;
  isSaved: boolean;
}

/** A bare word is a saved name first, so that a program or folder called `review` does not hide the workflow. */
export function findScript(workspace: string, target: string): FoundScript {
  const file = path.resolve(workspace, target);
  const [exists, isFileName] = [fs.existsSync(file), /\.[jt]s$/.test(target)];
  const saved = exists && isFileName ? undefined : findSaved(workspace, target);
  if (saved) return { name: saved.name, path: saved.path, isSaved: true };
  if (exists || isFileName || nameProblem(target))
    return { name: scriptName(file), path: file, isSaved: false };
  throw new Refusal(t("There is no saved workflow or file called {0}. {1}", target, savedNames(workspace)));
}

export function requireHeaderIfSaved(
  { name, isSaved, path }: Omit<FoundScript, "path"> & { path?: string },
  header?: ScriptHeader,
): void {
  if (isSaved && !header) throw new Refusal(t("{0} is broken. {1}", name, noHeader(path)));
}
