// Looks up the other files that a script is compiled with: the workflows that it calls, and agent types.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { isMissing } from "../../base/systemErrors";
import { Refusal } from "../../protocol/errors";
import type { Library, LibraryEntry, LibraryFile, LibraryKey } from "../../protocol/library";
import type { CompileRequest } from "../../protocol/script";
import { scriptName } from "../scripts/drafts";
import { readSource } from "../scripts/sourceFile";
import { findSaved, isSavedGlobally, savedNames } from "./library";

/** The files as the request's copy has them, or else as they are on disk now. */
export function libraryFor({ workspace, library }: Omit<CompileRequest, "source">): Library {
  return (key) => library?.[key] ?? lookUp(workspace, key);
}

function lookUp(workspace: string | undefined, key: LibraryKey): LibraryEntry {
  if (workspace === undefined) return { problem: t("Open a folder to use its workflows and agent types.") };
  const target = key.slice(key.indexOf(":") + 1);
  try {
    if (key === "agentTypes")
      return { files: [workspace, os.homedir()].flatMap((root) => agentFiles(workspace, root)) };
    return {
      files: [key.startsWith("saved:") ? savedScript(workspace, target) : scriptAt(workspace, target)],
    };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message };
    throw error;
  }
}

const isInside = (folder: string, file: string) => {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
};

function read(workspace: string, name: string, file: string): LibraryFile {
  const shown = isInside(workspace, file) ? path.relative(workspace, file).replaceAll(path.sep, "/") : file;
  return { name, path: shown, source: readSource(file) };
}

function savedScript(workspace: string, name: string): LibraryFile {
  const saved = findSaved(workspace, name);
  if (saved) return read(workspace, saved.name, saved.path);
  throw new Refusal(t("There is no saved workflow called {0}. {1}", name, savedNames(workspace)));
}

/** Errors quote the file, and a model may have written the path, so it must be a script that belongs here. */
function scriptAt(workspace: string, given: string): LibraryFile {
  const file = path.resolve(
    workspace,
    given.replace(/^~(?=[\\/])/, () => os.homedir()),
  );
  const real = (place: string) => (fs.existsSync(place) ? fs.realpathSync(place) : place);
  const isInWorkspace = fs.existsSync(file)
    ? isInside(real(workspace), real(file))
    : isInside(workspace, file);
  if (/\.(m?js|dwf\.ts)$/.test(file) && (isInWorkspace || isSavedGlobally(file)))
    return read(workspace, scriptName(file), file);
  throw new Refusal(t("{0} is not a script in this workspace, or among the saved workflows.", given));
}

/** One that cannot be read is given as empty, which is an error only for a script that names it. */
function agentFiles(workspace: string, root: string): LibraryFile[] {
  const folder = path.join(root, ".claude", "agents");
  let names: string[];
  try {
    names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  } catch (error) {
    if (isMissing(error)) return [];
    throw new Refusal(`Cannot list ${folder}: ${messageOf(error)}`);
  }
  return names
    .filter((name) => name.endsWith(".md"))
    .sort()
    .map((name) => {
      const [type, file] = [path.basename(name, ".md"), path.join(folder, name)];
      try {
        return read(workspace, type, file);
      } catch {
        return { name: type, path: file, source: "" };
      }
    });
}
