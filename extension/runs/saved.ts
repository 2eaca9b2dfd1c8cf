import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { messageOf, Refusal } from "../protocol/errors";
import type { Compile, ScriptCheck, ScriptHeader } from "../protocol/script";
import { isMissing } from "../world/failures";
import { readSource } from "./sourceFile";

export type Scope = "project" | "global";

export interface SavedFile {
  name: string;
  scope: Scope;
  path: string;
}

export interface SavedWorkflow extends SavedFile {
  header?: ScriptHeader;
  /** Why it cannot be run, if it cannot. */
  problem?: string;
  /** A project workflow has the same name, and wins. */
  hidden: boolean;
}

const SUFFIX = ".dwf.ts";
const NAME_RULE = "A name is 1 to 64 letters, digits, _, . or -, and not only dots.";
export const NO_HEADER = "It has no header. A saved workflow starts with the line /* zcode-workflow.";

export function nameProblem(name: string): string | undefined {
  return /^(?!\.+$)[\w.-]{1,64}$/.test(name) ? undefined : NAME_RULE;
}

export function savedFolder(workspace: string, scope: Scope): string {
  return path.join(scope === "project" ? workspace : os.homedir(), ".zcode", "workflows");
}

export function savedFile(workspace: string, scope: Scope, name: string): SavedFile {
  if (nameProblem(name)) throw new Refusal(`"${name}" cannot name a saved workflow. ${NAME_RULE}`);
  return { name, scope, path: path.join(savedFolder(workspace, scope), name + SUFFIX) };
}

function filesIn(workspace: string, scope: Scope): SavedFile[] {
  const folder = savedFolder(workspace, scope);
  try {
    return fs
      .readdirSync(folder)
      .filter((file) => file.endsWith(SUFFIX))
      .sort()
      .map((file) => ({ name: file.slice(0, -SUFFIX.length), scope, path: path.join(folder, file) }));
  } catch (error) {
    if (isMissing(error)) return [];
    throw new Refusal(`Cannot list ${folder}: ${messageOf(error)}`);
  }
}

/** The project's first. */
export function savedFiles(workspace: string): SavedFile[] {
  const isHome = savedFolder(workspace, "project") === savedFolder(workspace, "global");
  return [...filesIn(workspace, "project"), ...(isHome ? [] : filesIn(workspace, "global"))];
}

/** A broken project file still wins: running the global one in its place would be running another script. */
export function findSaved(workspace: string, name: string, scope?: Scope): SavedFile | undefined {
  if (nameProblem(name)) return undefined;
  return (scope ? filesIn(workspace, scope) : savedFiles(workspace)).find((file) => file.name === name);
}

export function savedNames(workspace: string): string {
  const names = [...new Set(savedFiles(workspace).map(({ name }) => name))];
  if (names.length === 0) return "None is saved yet.";
  return `Saved: ${names.slice(0, 30).join(", ")}${names.length > 30 ? ", …" : "."}`;
}

function problemOf({ header, diagnostics }: ScriptCheck): string | undefined {
  const [first, ...others] = diagnostics.filter(({ severity }) => severity === "error");
  if (!first) return header ? undefined : NO_HEADER;
  return `Line ${first.line}: ${first.message}${others.length > 0 ? ` (and ${others.length} more)` : ""}`;
}

export function listSaved(workspace: string, compile: Compile): Promise<SavedWorkflow[]> {
  const files = savedFiles(workspace);
  const inProject = new Set(files.filter(({ scope }) => scope === "project").map(({ name }) => name));
  return Promise.all(
    files.map(async (file) => {
      const listed = { ...file, hidden: file.scope === "global" && inProject.has(file.name) };
      try {
        const { check } = await compile({ source: readSource(file.path) });
        return { ...listed, header: check.header, problem: nameProblem(file.name) ?? problemOf(check) };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { ...listed, problem: error.message };
      }
    }),
  );
}

/** Without `replace`, a file that appeared while the user was being asked is kept. */
export async function writeSaved(file: SavedFile, source: string, replace: boolean): Promise<void> {
  try {
    fs.mkdirSync(path.dirname(file.path), { recursive: true });
    if (replace) await (await import("write-file-atomic")).default(file.path, source);
    else fs.writeFileSync(file.path, source, { flag: "wx" });
  } catch (error) {
    throw new Refusal(`Cannot save ${file.path}: ${messageOf(error)}`);
  }
}
