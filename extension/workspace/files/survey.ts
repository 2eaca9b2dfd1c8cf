// One walk finds what guards need and no search lists: ripgrep lists no links, and git nothing that it ignores.
import fs from "node:fs/promises";
import path from "node:path";
import { fileSlots } from "../limits";
import { recently } from "../recently";
import { isSecret } from "../secrets/secretFiles";
import type { Workspace } from "../workspace";
import { locate } from "./locate";

/** Large, and not laid out by hand. */
const PASSED_OVER = /(^|\/)(node_modules|site-packages|\.venv|\.git\/(?!hooks$)[^/]+)$/;
const MAX_FOLDERS = 20_000;

interface Survey {
  /** Symbolic links, by target. */
  linksTo: Map<string, string[]>;
  /** The files with a secret name. */
  secretFiles: string[];
}

export function survey(workspace: Workspace): Promise<Survey> {
  return recently(workspace, "survey", () => walk(workspace));
}

/** Gives a file's other names, through the workspace's symbolic links: `pkg/.env` may lead to `config/values`. */
export async function aliasFinder(workspace: Workspace): Promise<(file: string) => string[]> {
  const { linksTo } = await survey(workspace);
  return (file) => {
    const aliases = [];
    for (let at = file; path.dirname(at) !== at; at = path.dirname(at)) {
      for (const link of linksTo.get(at) ?? []) aliases.push(link + file.slice(at.length));
    }
    return aliases;
  };
}

/** Nearest folders first. */
async function walk(workspace: Workspace): Promise<Survey> {
  const linksTo = new Map<string, string[]>();
  const secretFiles: string[] = [];

  function noteLink(link: string): void {
    try {
      const target = locate(workspace, link).path;
      linksTo.set(target, [...(linksTo.get(target) ?? []), link]);
    } catch {
      // A loop of links leads to no file.
    }
  }

  async function subfoldersOf(folder: string): Promise<string[]> {
    const entries = await fs
      .readdir(path.join(workspace.root, folder), { withFileTypes: true })
      .catch(() => []);
    for (const entry of entries) {
      if (entry.isSymbolicLink()) noteLink(folder + entry.name);
      if (!entry.isDirectory() && isSecret(folder + entry.name)) secretFiles.push(folder + entry.name);
    }
    return entries
      .filter((entry) => entry.isDirectory() && !PASSED_OVER.test(folder + entry.name))
      .map(({ name }) => `${folder}${name}/`);
  }

  for (let level = [""], left = MAX_FOLDERS; level.length > 0;) {
    left -= level.length;
    level = (await fileSlots.map(level, subfoldersOf)).flat().slice(0, left);
  }
  return { linksTo, secretFiles };
}
