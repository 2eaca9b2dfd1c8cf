import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { metaName, scriptSuffix } from "../../protocol/dialects";
import { Refusal } from "../../protocol/errors";
import type { Compile, ScriptCheck, ScriptHeader } from "../../protocol/script";
import { isMissing } from "../../base/systemErrors";
import { readSource } from "../scripts/sourceFile";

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
  /** Another has the same name, and wins. */
  hidden: boolean;
}

/** Ours come first, and so hide Claude Code's of the same name and scope. */
const HOMES = [
  { folder: ".zcode", suffix: ".dwf.ts" },
  { folder: ".claude", suffix: ".js" },
] as const;
type Home = (typeof HOMES)[number];

export const noHeader = (file = "") =>
  file.endsWith(".js")
    ? t("It is no workflow, since its first statement is not export const meta = { … }.")
    : t("It has no header. A saved workflow starts with the line /* zcode-workflow.");

/** A name as it is typed, which may be the file's. */
export const nameIn = (typed: string) => typed.trim().replace(/(\.dwf)?\.ts$|\.js$/i, "");

export function nameProblem(name: string): string | undefined {
  if (/^(?!\.+$)[\w.-]{1,64}$/.test(name)) return undefined;
  return t("A name is 1 to 64 letters, digits, _, . or -, and not only dots.");
}

/** Claude Code's files may have any name. */
const problemWithName = ({ name, path }: Omit<SavedFile, "scope">) =>
  path.endsWith(".js") ? undefined : nameProblem(name);

export function requireName(name: string): void {
  const problem = nameProblem(name);
  if (problem) throw new Refusal(t('"{0}" cannot name a saved workflow. {1}', name, problem));
}

export function savedFolder(workspace: string, scope: Scope, home: Home = HOMES[0]): string {
  return path.join(scope === "project" ? workspace : os.homedir(), home.folder, "workflows");
}

export const savedFolders = (workspace: string, scope: Scope) =>
  HOMES.map((home) => savedFolder(workspace, scope, home));

export const isSavedGlobally = (file: string) =>
  savedFolders("", "global").some((folder) => path.relative(folder, path.dirname(file)) === "");

/** Where a script with this source is saved. */
export function savedFile(workspace: string, scope: Scope, name: string, source = ""): SavedFile {
  requireName(name);
  const home = HOMES.find(({ suffix }) => suffix === scriptSuffix(source))!;
  return { name, scope, path: path.join(savedFolder(workspace, scope, home), name + home.suffix) };
}

const filesIn = (workspace: string, scope: Scope) => HOMES.flatMap((home) => filesOf(workspace, scope, home));

function filesOf(workspace: string, scope: Scope, home: Home): SavedFile[] {
  const folder = savedFolder(workspace, scope, home);
  try {
    return fs
      .readdirSync(folder)
      .filter((file) => file.endsWith(home.suffix))
      .sort()
      .map((file) => ({ name: file.slice(0, -home.suffix.length), scope, path: path.join(folder, file) }));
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
  const files = scope ? filesIn(workspace, scope) : savedFiles(workspace);
  const byFile = files.find((file) => file.name === name && !problemWithName(file));
  return byFile ?? files.find((file) => file.path.endsWith(".js") && nameInMeta(file) === name);
}

/** Claude Code also knows a workflow by this, which need not be its file's name. */
function nameInMeta(file: SavedFile): string | undefined {
  try {
    return metaName(readSource(file.path));
  } catch {
    return undefined;
  }
}

export function savedNames(workspace: string): string {
  const names = [...new Set(savedFiles(workspace).map(({ name }) => name))];
  if (names.length === 0) return t("None is saved yet.");
  return t("Saved: {0}", names.slice(0, 30).join(", ") + (names.length > 30 ? ", …" : "."));
}

function problemOf(file: string, { header, diagnostics }: ScriptCheck): string | undefined {
  if (!header && file.endsWith(".js")) return noHeader(file);
  const [first, ...others] = diagnostics.filter(({ severity }) => severity === "error");
  if (!first) return header ? undefined : noHeader();
  const line = t("Line {0}: {1}", first.line, first.message);
  return others.length > 0 ? t("{0} (and {1} more)", line, others.length) : line;
}

/** By path. Each chat turn lists them all, and so does the sidebar whenever one is saved. */
const verdicts = new Map<string, Pick<SavedWorkflow, "header" | "problem"> & { source: string }>();

async function verdictOn({ name, path }: SavedFile, compile: Compile) {
  const source = readSource(path);
  let verdict = verdicts.get(path);
  if (verdict?.source !== source) {
    const { check } = await compile({ source });
    verdict = {
      source,
      header: check.header,
      problem: problemWithName({ name, path }) ?? problemOf(path, check),
    };
    // It also depends on the other files that it uses.
    if (!check.library) verdicts.set(path, verdict);
  }
  return { header: verdict.header, problem: verdict.problem };
}

export function listSaved(workspace: string, compile: Compile): Promise<SavedWorkflow[]> {
  const files = savedFiles(workspace);
  const winners = new Map(files.toReversed().map((file) => [file.name, file]));
  return Promise.all(
    files.map(async (file) => {
      const listed = { ...file, hidden: winners.get(file.name) !== file };
      try {
        return { ...listed, ...(await verdictOn(file, compile)) };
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
