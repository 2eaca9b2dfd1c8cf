// Which files are ignored, and which of those a worktree gets.
import fs from "node:fs";
import path from "node:path";
import { nulSeparated, type ObjectStore } from "../checkpoints/objectStore";
import { isSecret } from "../secrets/secretFiles";
import { statsOf } from "./disk";
import { holds } from "./rehousing";

/** A package's certificates and test keys are not the user's secrets. */
export const IN_PACKAGE = /(^|\/)(node_modules|site-packages|dist-packages|vendor\/bundle)\//;
/** Tools remake these at will, so a worktree neither gets them nor keeps its folder for them. */
export const CACHE =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.eslintcache|\.coverage|node_modules\/\.(cache|vite|vite-temp|vitest|tmp))(\/|$)/;
export const PACKAGE_BYTECODE = /site-packages\/[^/]+\/(.+\/)?__pycache__/;
const PACKAGES_OR_BUILD = /(^|\/)(node_modules|\.?venv|vendor|target|[._]?build|dist|out|obj|\.next)$/;
export const INCLUDE_FILE = ".worktreeinclude";

export const needsLeave = (file: string) => !IN_PACKAGE.test(file) && isSecret(file);

/** As when checkouts share one installation, or builds go to another disk. Through a link, all worktrees would share it. */
export function isLinkToShared(from: string, root: string): boolean {
  const link = path.join(from, root);
  if (
    !PACKAGES_OR_BUILD.test(root) ||
    !statsOf(link)?.isSymbolicLink() ||
    !statsOf(link + path.sep)?.isDirectory()
  )
    return false;
  const real = fs.realpathSync.native(link);
  return !holds(from, real) && !holds(real, from);
}

/** Those that the rules under `top` ignore. */
export async function ignoredAmong(store: ObjectStore, top: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  // Git fails unless one is ignored. The `./` keeps a name that starts with a colon from being read as magic.
  const input = Buffer.from(files.map((file) => `./${file}\0`).join(""));
  const args = ["check-ignore", "--no-index", "-z", "--stdin"];
  const output = await store.bytes(args, { workTree: top, input }).catch((error: Error) => {
    if (/exited with code 1\b|beyond a symbolic link/.test(error.message)) return Buffer.alloc(0);
    throw error;
  });
  return nulSeparated(output.toString()).map((file) => file.slice("./".length));
}

/** Whether an ignored file is one that worktrees get. */
export async function isCopied(store: ObjectStore, top: string, file: string): Promise<boolean> {
  return !needsLeave(file) || (await includedAmong(store, top, [file])).has(file);
}

/** Of these secret files, those that `.worktreeinclude` names. */
export async function includedAmong(
  store: ObjectStore,
  top: string,
  secrets: string[],
): Promise<Set<string>> {
  const list = path.join(top, INCLUDE_FILE);
  if (secrets.length === 0 || !fs.existsSync(list)) return new Set();
  const named = secrets.length > 100 ? [] : secrets;
  const args = [
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "-o",
    "-i",
    `--exclude-from=${list}`,
    "--",
    ...named,
  ];
  return new Set(nulSeparated((await store.bytes(args, { workTree: top, index: "none" })).toString()));
}
