import { hash } from "node:crypto";
import path from "node:path";
import type { CheckpointDiff } from "../../protocol/checkpoints";
import { parseVersion } from "./comparing";
import type { ObjectStore } from "./objectStore";
import { ask, type Source } from "./source";

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/**
 * The files whose uncommitted content was deleted, emptied or replaced by committed content, and was not
 * moved, committed or stashed. Any other change, such as a formatter's, builds on the work.
 */
export async function lostWork(store: ObjectStore, source: Source, folder: string, diff: CheckpointDiff) {
  const idOf = (version: string | null) => (version === null ? EMPTY_BLOB : parseVersion(version).id);
  const stillOnDisk = new Set([EMPTY_BLOB, ...diff.files.map(({ after }) => idOf(after))]);
  const replaced = diff.files.filter(({ before }) => !stillOnDisk.has(idOf(before)));
  if (!source.repository || replaced.length === 0)
    return replaced.filter(({ after }) => idOf(after) === EMPTY_BLOB).map((file) => file.path);

  const oldHead = diff.refs.find((ref) => ref.path === "HEAD")?.before?.slice(-40) ?? "HEAD";
  const places = [oldHead, "HEAD", "refs/stash", "refs/stash^3"];
  const names = replaced.flatMap((file) =>
    places.map((place) => `${place}:${path.posix.join(folder, file.path).replaceAll("\n", "?")}\n`),
  );
  const found = (
    await ask(source, ["cat-file", "--batch-check=%(objectname)"], Buffer.from(names.join("")))
  ).split("\n");
  const suspects = replaced
    .map((file, at) => ({ ...file, inGit: found.slice(at * places.length, (at + 1) * places.length) }))
    .filter(({ before, inGit }) => !inGit.includes(idOf(before)));

  const format = found.some((id) => /^\w{64}$/.test(id)) ? "sha256" : "sha1";
  const versions = suspects.flatMap(({ before, after }) => [before, after]);
  const stored = versions.flatMap((version) =>
    version && parseVersion(version).isStored ? idOf(version) : [],
  );
  const inGitAs = await store.mapContents(stored, (content) => blobIds(content, format));
  const idsByBlob = new Map(stored.map((id, at) => [id, inGitAs[at]!]));
  const isAmong = (ids: string[], version: string | null) =>
    idsByBlob.get(idOf(version))?.some((id) => ids.includes(id));
  return suspects
    .filter(({ before, inGit }) => !isAmong(inGit, before))
    .filter(({ after, inGit }) => idOf(after) === EMPTY_BLOB || isAmong(inGit, after))
    .map((file) => file.path);
}

/** The ids that the user's git may know a content by, since it may have converted the line ends. */
function blobIds(content: Buffer, format: string): string[] {
  const converted = Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return [content, converted].map((bytes) =>
    hash(format, Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes])),
  );
}
