import fs from "node:fs/promises";
import path from "node:path";
import { fileSlots } from "../limits";
import { locate } from "./locate";
import type { Workspace } from "../workspace";

/** Large, and not laid out by hand. */
const PASSED_OVER = /(^|\/)(node_modules|\.venv|\.git\/(?!hooks$)[^/]+)$/;
const MAX_FOLDERS = 20_000;

/**
 * Gives a file's other names, through the workspace's symbolic links: `pkg/.env` may lead to `config/values`.
 * They are looked for once, since a link that is made later guards nothing that could not be read before.
 */
export async function aliasFinder(workspace: Workspace): Promise<(file: string) => string[]> {
  const linksTo = await (workspace.links ??= findLinks(workspace));
  return (file) => {
    const aliases = [];
    for (let at = file; path.dirname(at) !== at; at = path.dirname(at)) {
      for (const link of linksTo.get(at) ?? []) aliases.push(link + file.slice(at.length));
    }
    return aliases;
  };
}

/** By target, nearest folders first. Ripgrep lists no links, and git none that it ignores. */
async function findLinks(workspace: Workspace): Promise<Map<string, string[]>> {
  const linksTo = new Map<string, string[]>();

  function note(link: string): void {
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
    for (const entry of entries) if (entry.isSymbolicLink()) note(folder + entry.name);
    return entries
      .filter((entry) => entry.isDirectory() && !PASSED_OVER.test(folder + entry.name))
      .map(({ name }) => `${folder}${name}/`);
  }

  for (let level = [""], left = MAX_FOLDERS; level.length > 0;) {
    left -= level.length;
    level = (await fileSlots.map(level, subfoldersOf)).flat().slice(0, left);
  }
  return linksTo;
}
