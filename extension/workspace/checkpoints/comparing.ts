import path from "node:path";
import type { CheckpointDiff, CheckpointId, Difference } from "../../protocol/checkpoints";
import { nulSeparated, type ObjectStore, POINTER_MODE } from "./objectStore";

/** A file's version is its mode and its blob's id. */
export function parseVersion(version: string) {
  const [mode = "", id = ""] = version.split(" ");
  return { id, isStored: mode !== POINTER_MODE };
}

export function kindOf(version: string): "file" | "executable" | "link" {
  return version.startsWith("120000") ? "link" : version.startsWith("100755") ? "executable" : "file";
}

/** `folder` is the workspace's path within what the checkpoints cover. */
export async function compare(store: ObjectStore, folder: string, from: CheckpointId, to: CheckpointId) {
  const parts = { files: new Map(), index: new Map(), refs: new Map() } as Record<
    keyof CheckpointDiff,
    Map<string, Difference>
  >;
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
  const fields = from === to ? [] : nulSeparated((await store.bytes(args)).toString());
  for (let at = 0; at < fields.length; at += 2) {
    const [modeBefore = "", modeAfter = "", idBefore = "", idAfter = ""] = fields[at]!.slice(1).split(" ");
    const { part, name, label } = parseEntry(fields[at + 1]!, folder);
    const difference = parts[part].get(name) ?? { path: name, before: null, after: null };
    // One name can have several entries: HEAD's old and new branch, or the sides of a conflict.
    const add = (version: string | null, mode: string, id: string) =>
      mode === "000000" ? version : `${version ? `${version}, ` : ""}${label ?? mode} ${id}`;
    difference.before = add(difference.before, modeBefore, idBefore);
    difference.after = add(difference.after, modeAfter, idAfter);
    parts[part].set(name, difference);
  }
  return {
    files: [...parts.files.values()],
    index: [...parts.index.values()],
    refs: [...parts.refs.values()],
  };
}

function parseEntry(
  entry: string,
  folder: string,
): { part: keyof CheckpointDiff; name: string; label?: string } {
  const [part, ...names] = entry.split("/");
  const inWorkspace = (file: string[]) =>
    folder ? path.posix.relative(`/${folder}`, `/${file.join("/")}`) : file.join("/");
  if (part === "files") return { part, name: inWorkspace(names) };
  if (part === "index")
    return { part, name: inWorkspace(names.slice(2)), label: names.slice(0, 2).join(" ") };
  return names[0] === "HEAD"
    ? { part: "refs", name: "HEAD", label: names.slice(1).join("/") }
    : { part: "refs", name: names.join("/"), label: "at" };
}

/** The version of each of these files in a checkpoint. */
export async function versionsAt(store: ObjectStore, folder: string, id: CheckpointId, paths: string[]) {
  const names = paths.map((file) => `files/${path.posix.join(folder, file)}`);
  // A long list would not fit on the command line.
  const wanted = names.length > 50 || paths.some((file) => path.isAbsolute(file)) ? ["files"] : names;
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", id, "--", ...wanted.filter(isInside)];
  const versions = new Map<string, string>();
  for (const entry of nulSeparated((await store.bytes(args)).toString())) {
    const tab = entry.indexOf("\t");
    const [mode, , blob] = entry.slice(0, tab).split(" ");
    versions.set(entry.slice(tab + 1), `${mode} ${blob}`);
  }
  return names.map((name, index) => (path.isAbsolute(paths[index]!) ? null : (versions.get(name) ?? null)));
}

const isInside = (name: string) => !name.startsWith("files/..");
