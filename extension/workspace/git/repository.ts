import fs from "node:fs";
import path from "node:path";

/** The top folder of the git repository that a folder is in, found without starting git. */
export function findRepository(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, ".git"))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : findRepository(parent);
}
