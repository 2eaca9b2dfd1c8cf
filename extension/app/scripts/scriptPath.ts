import fs from "node:fs";
import path from "node:path";
import { isSecretFile } from "../../workspace/secrets/secretDiffs";
import { Refusal } from "../../protocol/errors";
import { isSavedGlobally } from "../saved/library";
import type { World } from "../../workspace/world";

export interface Root {
  /** What the editor calls the folder, and so what a model may put before a path in it. */
  name: string;
  path: string;
  world: World;
}

function readingsOf(given: string, roots: Root[]): string[] {
  const [first, ...rest] = given.split(/[\\/]/);
  const named = roots.length > 1 ? roots.filter(({ name }) => name === first) : [];
  return [
    ...roots.map((root) => path.resolve(root.path, given)),
    ...named.map((root) => path.resolve(root.path, ...rest)),
  ];
}

/** The file that a model means. Errors quote it, so it must be one that a subagent could read unasked. */
export async function scriptPathIn(roots: Root[], given: string): Promise<string> {
  const holderOf = (file: string) => roots.find(({ world }) => world.locate(file).inside);
  const allowed = [...new Set(readingsOf(given, roots))].filter(
    (file) => isSavedGlobally(file) || holderOf(file),
  );
  const found = allowed.filter((file) => fs.existsSync(file));
  if (found.length > 1)
    throw new Refusal(`${given} is in several folders. Give one of: ${found.join(", ")}.`);
  const file = found[0] ?? allowed[0];
  if (!file) throw new Refusal(`${given} is outside the workspace.`);
  if (await isSecretFile((holderOf(file) ?? roots[0]!).world, file))
    throw new Refusal(`${given} may hold secrets.`);
  return file;
}
