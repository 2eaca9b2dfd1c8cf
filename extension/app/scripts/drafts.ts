import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { scriptSuffix } from "../../protocol/dialects";
import { Refusal } from "../../protocol/errors";
import { systemCode } from "../../base/systemErrors";

export const draftsFolder = (workspace: string) => path.join(workspace, ".zcode", "workflow-drafts");

export function isDraft(workspace: string, file: string): boolean {
  return path.relative(draftsFolder(workspace), path.dirname(file)) === "";
}

export function scriptName(file: string): string {
  return path.basename(file).replace(/(\.dwf)?\.ts$|\.m?js$/, "");
}

/** A label in any language, as a file name that every system takes. */
export function slugOf(label: string): string {
  const words = label.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["workflow"];
  const slug = [...words.join("-")].slice(0, 48).join("").replace(/-$/, "");
  return /^(con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? `${slug}-workflow` : slug;
}

function createFile(file: string, text: string): boolean {
  try {
    fs.writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return false;
    throw error;
  }
}

export function prepareDraftsFolder(workspace: string): void {
  const folder = draftsFolder(workspace);
  fs.mkdirSync(folder, { recursive: true });
  // The folder ignores itself, so no file of the user's is edited.
  createFile(path.join(folder, ".gitignore"), "*\n");
}

/** Its name differs from the original's, so that their tabs can be told apart. */
export function createCopy(workspace: string, label: string, source: string): string {
  return createDraft(workspace, `${label} copy`, source);
}

/** Always a new file, since another chat may be working on one of the same name. Returns its path. */
export function createDraft(workspace: string, label: string, source: string): string {
  const folder = draftsFolder(workspace);
  try {
    prepareDraftsFolder(workspace);
    for (let copy = 1; ; copy++) {
      const file = path.join(folder, `${slugOf(label)}${copy > 1 ? `-${copy}` : ""}${scriptSuffix(source)}`);
      if (createFile(file, source)) return file;
    }
  } catch (error) {
    throw new Refusal(`Cannot write a draft in ${folder}: ${messageOf(error)}`);
  }
}
