// A person writes a fill in a copy of the whole script, so that completions and errors know the hole's scope.
// What links the copy to its hole is stored beside it, so it outlives the window.
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { sha256 } from "../base/hash";
import { Refusal } from "../protocol/errors";
import type { OpenHole } from "../protocol/events";
import { FILL_COPIES } from "../protocol/fillCopies";
import { type CodeFill, prepareFill, splice } from "./fill";
import type { Project } from "./project";
import { compileOrRefuse } from "./scripts/compile";
import { draftsFolder, prepareDraftsFolder, slugOf } from "./scripts/drafts";

const OPENING = /^[ \t]*\/\/ ▼.*\n/m;
const CLOSING = /^[ \t]*\/\/ ▲.*/m;

interface Link {
  runId: string;
  holeId: string;
  /** The fingerprint of the script around the body. */
  outside: string;
}

const linkFileOf = (copy: string) => path.join(path.dirname(copy), "link.json");

/** Blind to what a formatter changes: spacing, quotes, semicolons, commas and parentheses. */
const fingerprint = (text: string) => sha256(text.replace(/[\s"'\\;,()|]/g, ""));

function partsOf(copyText: string) {
  const text = copyText.replace(/\r\n?/g, "\n");
  const [opening, closing] = [OPENING.exec(text), CLOSING.exec(text)];
  if (!opening || !closing || closing.index < opening.index)
    throw new Refusal(t("The code goes between the lines marked ▼ and ▲. Undo the edit that removed them."));
  const start = opening.index + opening[0].length;
  return {
    body: text.slice(start, closing.index),
    outside: fingerprint(text.slice(0, opening.index) + text.slice(closing.index + closing[0].length)),
  };
}

/** The line, from 0, after which the code is written. */
export function openingLineOf(copyText: string): number {
  return copyText.slice(0, OPENING.exec(copyText.replaceAll("\r", " "))?.index ?? 0).split("\n").length - 1;
}

/** The path of this hole's copy. One that was begun before is kept. */
export async function fillCopyOf(
  project: Project,
  runId: string,
  { holeId, name }: OpenHole,
): Promise<string> {
  const folder = path.join(draftsFolder(project.workspace), FILL_COPIES, sha256(runId + holeId).slice(0, 8));
  const copy = path.join(folder, `fill-${slugOf(name)}.dwf.ts`);
  if (fs.existsSync(copy) && fs.existsSync(linkFileOf(copy))) return copy;
  const marks = `// ▼ ${t("Write this step here, and end it with a return.")}\n\n// ▲`;
  const { source } = await splice(project, runId, holeId, marks);
  const link: Link = { runId, holeId, outside: partsOf(source).outside };
  prepareDraftsFolder(project.workspace);
  fs.mkdirSync(folder, { recursive: true });
  // The blank line gets the marks' indentation, so that typing starts there.
  fs.writeFileSync(copy, source.replace(/^([ \t]*)\/\/ ▼.*\r?\n/m, "$&$1"));
  fs.writeFileSync(linkFileOf(copy), JSON.stringify(link));
  return copy;
}

export function linkOf(copy: string): Link {
  try {
    return JSON.parse(fs.readFileSync(linkFileOf(copy), "utf8")) as Link;
  } catch {
    throw new Refusal(t("This file no longer belongs to an open hole."));
  }
}

/** The lines of a template keep their indentation, which is part of its value. */
function unindented(body: string): string {
  const margin = /^[ \t]*(?=\S)/m.exec(body)?.[0] ?? "";
  return body.includes("`") ? body : body.replace(new RegExp(`^${margin}`, "gm"), "");
}

/** Only the body is taken from the copy. The rest of the script stays as it was approved. */
export async function prepareCopiedFill(project: Project, copy: string, text: string): Promise<CodeFill> {
  const { runId, holeId, outside } = linkOf(copy);
  const parts = partsOf(text);
  if (parts.outside !== outside)
    throw new Refusal(
      t("Only the hole's body can change. Undo the edits outside it, or amend the run instead."),
    );
  try {
    return await prepareFill(project, runId, holeId, unindented(parts.body));
  } catch (error) {
    // Any errors are better told by the lines of the copy, which is what the person is looking at.
    const consequence = t("The hole is still open, because the fill has errors.");
    if (parts.body.trim())
      await compileOrRefuse(project, { source: text, file: path.basename(copy), consequence });
    throw error;
  }
}

export function removeFillCopy(copy: string): void {
  for (const file of [copy, linkFileOf(copy)]) fs.rmSync(file, { force: true });
  if (fs.readdirSync(path.dirname(copy)).length === 0) fs.rmdirSync(path.dirname(copy));
}
