import path from "node:path";

/** A finding's file, from the workspace and with forward slashes. A model may name any path, and one outside gives undefined. */
export function workspacePath(workspace: string, given: string): string | undefined {
  const relative = path.relative(workspace, path.resolve(workspace, given));
  const isOutside = relative === "" || relative.split(path.sep)[0] === ".." || path.isAbsolute(relative);
  return isOutside ? undefined : relative.replaceAll(path.sep, "/");
}
