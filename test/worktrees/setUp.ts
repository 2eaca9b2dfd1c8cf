import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { sandbox } from "../workspace/sandbox";
import { openSession } from "./rig";

export const MERGED = { merged: true, conflicts: [] };

export async function setUp(files, ignored = {}, { folder = ".", commit = true } = {}) {
  const box = sandbox(files);
  if (commit) box.commit();
  box.write(ignored);
  const buffers = {
    unsavedText: (file) => box.unsaved.get(file),
    replaceUnsavedText: async (file, text) => void box.unsaved.set(file, text),
  };
  const place = { root: box.at(folder), home: box.at("../home"), ripgrepPath: rgPath, buffers };
  const open = async (more = {}) => {
    const session = await openSession({ ...place, ...more });
    onTestFinished(() => session.worktrees.close());
    return session;
  };
  const session = await open();
  return {
    ...box,
    session,
    open,
    tree: session.tree,
    folders: async () => (await session.pool.usage()).folders,
  };
}

export function override(object, key, value) {
  const old = object[key];
  object[key] = value;
  onTestFinished(() => void (object[key] = old));
}
