import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { formatBytes } from "../../wording/words";
import { aliasFinder } from "../files/survey";
import { capExceeded } from "../failures";
import { EVERY_FILE, fileFilter, type FileFilter } from "./fileFilter";
import { textOf } from "../files/reading";
import { CAPS, fileSlots, MODEL_CAPS } from "../limits";
import { locate } from "../files/locate";
import { findMatches, listFiles, listOtherEncodings, type Match, type OnMatch } from "./ripgrep";
import { isSecret } from "../secrets/secretFiles";
import { holdsSecret } from "../secrets/secretText";
import { isTemporary } from "../files/temporaries";
import type { Workspace } from "../workspace";

const EXCERPT_BYTES = 400;
const LEAD_BYTES = 100;
/** Any other pattern finds the same lines whatever the encoding, so one pass is enough. */
const MAY_MATCH_BEYOND_ASCII = /[^\0-\x7f]|(?<!\\)(\\\\)*\.|\[\^|\\[wWSDpPxuU]/;

interface Scope {
  signal: AbortSignal;
  forModel?: boolean;
}

/** The files that a search looks through. */
interface Haystack {
  workspace: Workspace;
  filter: FileFilter;
  /** Unsaved text, which is searched in place of what is on disk. */
  standIns: ReadonlyMap<string, Uint8Array>;
  signal: AbortSignal;
}

export async function glob(workspace: Workspace, pattern: string, { signal, forModel }: Scope) {
  const caps = forModel ? MODEL_CAPS : CAPS;
  const filter = await fileFilter(workspace, pattern, { folders: forModel });
  const found: string[] = [];
  await eachFile(workspace, filter, signal, [], (file) => {
    if (found.push(file) <= caps.globFiles) return;
    throw capExceeded(
      `The glob ${JSON.stringify(pattern)} matches more than ${caps.globFiles} files. ` +
        `Narrow it, or take one folder at a time.`,
    );
  });
  return found.sort();
}

export async function grep(
  workspace: Workspace,
  pattern: string,
  fileGlob: string | undefined,
  { signal, forModel }: Scope,
): Promise<Match[]> {
  const caps = forModel ? MODEL_CAPS : CAPS;
  const filter =
    fileGlob === undefined
      ? EVERY_FILE
      : await fileFilter(workspace, fileGlob, { folders: true, anyDepth: true });
  const standIns = new Map(unsavedContents(workspace));
  const haystack = { workspace, filter, standIns, signal };
  const isHidden = forModel ? await secretFinder(haystack) : undefined;
  const matches: Match[] = [];
  let bytes = 0;
  await eachMatch(haystack, pattern, (match, start) => {
    // Before the count: even the number of hits would tell what a secret file holds.
    if (isHidden?.(match.path)) return;
    if (!forModel) workspace.secrets.notice(workspace, match.path);
    if (forModel) match.text = excerpt(match.text, start);
    bytes += Buffer.byteLength(match.path) + Buffer.byteLength(match.text);
    if (matches.push(match) <= caps.grepMatches && bytes <= caps.grepBytes) return;
    const limit = bytes > caps.grepBytes ? `${formatBytes(caps.grepBytes)} of` : caps.grepMatches;
    throw capExceeded(
      `The search for ${JSON.stringify(pattern)} finds more than ${limit} matching lines. ` +
        `Narrow the pattern, or give a glob.`,
    );
  });
  return matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
}

/** Tells whether a file is secret, by any of its names or by what it holds. */
async function secretFinder({ workspace, standIns }: Haystack): Promise<(file: string) => boolean> {
  const aliasesOf = await aliasFinder(workspace);
  const verdicts = new Map<string, boolean>();

  function judge(file: string): boolean {
    if ([file, ...aliasesOf(file)].some(isSecret)) return true;
    const bytes = standIns.get(file) ?? startOf(path.join(workspace.root, file));
    // Without its zero bytes, UTF-16 reads as ASCII too.
    return !bytes || holdsSecret(new TextDecoder().decode(bytes).replaceAll("\0", ""));
  }

  return (file) => {
    const verdict = verdicts.get(file) ?? judge(file);
    verdicts.set(file, verdict);
    return verdict;
  };
}

/** As much of a file as `read_file` would take. Undefined if it has gone. */
function startOf(file: string): Uint8Array | undefined {
  let descriptor;
  try {
    descriptor = fs.openSync(file, "r");
    const bytes = Buffer.allocUnsafe(Math.min(fs.fstatSync(descriptor).size, CAPS.fileBytes));
    return bytes.subarray(0, fs.readSync(descriptor, bytes));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

async function eachMatch(haystack: Haystack, pattern: string, onMatch: OnMatch) {
  const { workspace, filter, standIns, signal } = haystack;
  const walk = { folder: workspace.root, flags: filter.flags, signal };
  const isOnDisk = (file: string) => filter.matches(file) && !standIns.has(file) && !isTemporary(file);
  // These are decoded and searched again, for the lines that ripgrep could not read.
  const otherEncodings = new Set<string>();
  const reported = new Set<string>();
  const report: OnMatch = (match, ...rest) => {
    const line = `${match.line}:${match.path}`;
    if (!reported.has(line)) onMatch(match, ...rest);
    reported.add(line);
  };
  await Promise.all([
    findMatches(workspace, walk, pattern, (match, start, isUtf8) => {
      if (!isOnDisk(match.path)) return;
      if (isUtf8) report(match, start, isUtf8);
      else otherEncodings.add(match.path);
    }),
    MAY_MATCH_BEYOND_ASCII.test(pattern) &&
      listOtherEncodings(workspace, walk, (file) => isOnDisk(file) && otherEncodings.add(file)),
  ]);
  const copies = new Map<string, Uint8Array | undefined>(
    [...otherEncodings].map((file) => [file, undefined]),
  );
  if ([...standIns.keys()].some((file) => filter.matches(file))) {
    await eachFile(workspace, filter, signal, standIns.keys(), (file) => {
      if (standIns.get(file)) copies.set(file, standIns.get(file));
    });
  }
  if (copies.size > 0) await searchCopies(haystack, [...copies], pattern, report);
}

function excerpt(line: string, start: number): string {
  if (Buffer.byteLength(line) <= EXCERPT_BYTES) return line;
  const bytes = Buffer.from(line);
  const from = Math.max(0, start - LEAD_BYTES);
  const text = bytes.toString("utf8", from, from + EXCERPT_BYTES).replace(/^\uFFFD+|\uFFFD+$/g, "");
  return `${text} [… part of a line of ${bytes.length} bytes]`;
}

async function eachFile(
  workspace: Workspace,
  filter: FileFilter,
  signal: AbortSignal,
  unsaved: Iterable<string>,
  onFile: (file: string) => void,
): Promise<void> {
  await listFiles(workspace, { folder: workspace.root, flags: filter.flags, signal }, (file) => {
    if (filter.matches(file) && !isTemporary(file)) onFile(file);
  });
  for (const file of unsaved) {
    // One that is on disk and was not listed is ignored.
    if (path.isAbsolute(file) || fs.existsSync(path.join(workspace.root, file))) continue;
    if (filter.matches(file)) onFile(file);
  }
}

function unsavedContents(workspace: Workspace): [string, Uint8Array][] {
  return (workspace.buffers?.unsavedPaths?.() ?? []).flatMap((absolutePath) => {
    const file = locate(workspace, absolutePath);
    const text = workspace.buffers?.unsavedText(absolutePath);
    return file.inside && text !== undefined ? [[file.path, Buffer.from(text)]] : [];
  });
}

/**
 * Searches files as UTF-8, with the content given or else their own. Through a private folder, so that one
 * ripgrep call, with its own pattern syntax, covers them all.
 */
async function searchCopies(
  { workspace, signal }: Haystack,
  files: [string, Uint8Array | undefined][],
  pattern: string,
  onMatch: OnMatch,
) {
  const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), "dwf-search-"));
  try {
    await fileSlots.map(files, async ([file, content], index) => {
      const realPath = path.join(workspace.root, file);
      const decoded = await textOf(workspace, { realPath }, { bytes: content ?? startOf(realPath) ?? null });
      if (decoded) await fs.promises.writeFile(path.join(folder, `${index}`), decoded.text);
    });
    await findMatches(workspace, { folder, flags: ["--no-ignore"], signal }, pattern, (match, ...rest) =>
      onMatch({ ...match, path: files[Number(match.path)]?.[0] ?? match.path }, ...rest),
    );
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true });
  }
}
