// `git.changes`: what a pull request from here would hold, file by file, with what no model should be sent left out.
import fs from "node:fs/promises";
import path from "node:path";
import { formatCount } from "../../wording/words";
import { capExceeded } from "../failures";
import { decode } from "../files/encodings";
import { CAPS, fileSlots } from "../limits";
import { secretFilter } from "../secrets/filter";
import { isSecret } from "../secrets/secretFiles";
import { holdsSecret, withoutKeys } from "../secrets/secretText";
import type { Workspace } from "../workspace";
import { defaultBase } from "./defaultBase";
import { generatedTest } from "./generated";
import { resolveBase } from "./git";
import { type Patch, patchesSince } from "./patches";
import { readStatus } from "./status";

type Omission = "binary" | "generated" | "secret" | "large" | "submodule";
type Change = { path: string; oldPath?: string; status: string; diff: string; omitted?: Omission };

const STATUSES: Partial<Record<string, string>> = { A: "added", D: "deleted", R: "renamed" };
/** Of the lines before a file's first hunk, those that tell what its status does not. */
const MODE_LINE = /^(old mode|new mode|new file mode(?! 100644)) .*\n/gm;

export async function gitChanges(workspace: Workspace, given: string | undefined, signal: AbortSignal) {
  const { root } = workspace;
  const base = given ?? (await defaultBase(root, signal));
  const [tree, untracked] = await Promise.all([
    resolveBase(workspace, base ?? "HEAD", signal),
    untrackedFiles(workspace, signal),
  ]);
  const listed = untracked.filter(({ omitted }) => !omitted).map(({ path }) => workspace.gitPrefix! + path);
  const patches = await patchesSince(root, tree, listed, signal);
  refuseTooMany(patches);
  const [isGenerated, filter] = await Promise.all([
    generatedTest(
      root,
      patches.map(({ path }) => path),
    ),
    secretFilter(workspace),
  ]);
  const describe = async (patch: Patch): Promise<Change> => {
    const { letter, isSubmodule, raw, ...names } = patch;
    const { diff = "", omitted } = await contentOf(root, patch, isGenerated);
    return {
      ...names,
      status: STATUSES[letter] ?? "modified",
      diff: filter(diff),
      ...(omitted && { omitted }),
    };
  };
  const files = await Promise.all(patches.map((patch) => fileSlots(describe, patch)));
  files.push(...untracked.filter(({ omitted }) => omitted));
  return { ...(base !== undefined && { base }), files: files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

function refuseTooMany({ length }: unknown[]): void {
  if (length <= CAPS.changes.files) return;
  throw capExceeded(
    `${formatCount(length)} files have changed, which is over the limit of ${formatCount(CAPS.changes.files)}. ` +
      `Choose a nearer base, or have git ignore what is not yours.`,
  );
}

/** Git would read the whole of a large one, only to call it binary. */
async function untrackedFiles(workspace: Workspace, signal: AbortSignal): Promise<Change[]> {
  const entries = (await readStatus(workspace, signal)).entries.filter(({ disk }) => disk === "untracked");
  refuseTooMany(entries);
  return Promise.all(
    entries.map(async ({ path: name }) => {
      const stats = await fs.lstat(path.join(workspace.root, name)).catch(() => undefined);
      const isLarge = stats && stats.size > CAPS.changes.fileBytes;
      const omitted = stats?.isDirectory() ? "submodule" : isLarge ? "large" : undefined;
      return { path: name, status: "added", diff: "", omitted };
    }),
  );
}

async function contentOf(
  root: string,
  { path: name, oldPath = name, isSubmodule, raw }: Patch,
  isGenerated: (path: string, content: string) => boolean,
): Promise<{ diff?: string; omitted?: Omission }> {
  if (isSubmodule) return { omitted: "submodule" };
  const hunksAt = raw.indexOf("\n@@ ") + 1;
  const head = hunksAt > 0 ? raw.slice(0, hunksAt) : raw;
  const isBinary = /\nBinary files .* differ\n/s.test(head);
  const modes = head.match(MODE_LINE)?.join("") ?? "";
  if (hunksAt === 0 && !isBinary) return { diff: modes };
  if (isSecret(name) || isSecret(oldPath)) return { omitted: "secret" };

  const file = path.join(root, name);
  const stats = await fs.lstat(file).catch(() => undefined);
  const isLarge = (stats?.size ?? 0) > CAPS.changes.fileBytes;
  const content = stats?.isFile() && !isLarge && !isBinary ? await fs.readFile(file, "latin1") : "";
  if (isGenerated(name, content)) return { omitted: "generated" };
  if (isLarge || raw.length > CAPS.diffBytes) return { omitted: "large" };
  if (holdsKeyOfManyLines(content)) return { omitted: "secret" };
  const decoded = isBinary ? undefined : await decode(Buffer.from(raw.slice(hunksAt), "latin1"));
  return decoded ? { diff: modes + decoded.text } : { omitted: "binary" };
}

/** A hunk from the middle of one has nothing that the filter would know it by. */
function holdsKeyOfManyLines(content: string): boolean {
  return holdsSecret(content) && holdsSecret(content.split("\n").map(withoutKeys).join("\n"));
}
