import fs from "node:fs";
import path from "node:path";
import { WorkflowError, type ErrorCode } from "../../protocol/errors";
import { isMissing } from "../../base/systemErrors";
import { cannot } from "../failures";
import type { Workspace } from "../workspace";

export interface Location {
  /** Absolute, with every symbolic link followed. */
  realPath: string;
  /** The real path, workspace-relative with forward slashes, or absolute if outside. */
  path: string;
  /** The path as it was asked for, in the same form. It differs from `path` when a link is on the way. */
  namedPath: string;
  inside: boolean;
}

const MAX_LINKS = 40;

export function locate(workspace: Workspace, given: string): Location {
  const { root, openedRoot } = workspace;
  const absolute = path.resolve(root, given);
  let realPath;
  try {
    realPath = followLinks(absolute, MAX_LINKS);
  } catch (error) {
    throw cannot(`find ${JSON.stringify(given)}`, error);
  }
  const relative = relativeTo(root, realPath);
  return {
    realPath,
    path: relative ?? realPath,
    namedPath: relativeTo(root, absolute) ?? relativeTo(openedRoot, absolute) ?? absolute,
    inside: relative !== undefined,
  };
}

export function locateInside(workspace: Workspace, given: string, code: ErrorCode = "DriverError"): Location {
  const location = locate(workspace, given);
  if (location.inside) return location;
  const how = path.isAbsolute(location.namedPath) ? "is" : "leads, through a symbolic link,";
  throw new WorkflowError(
    code,
    `${JSON.stringify(given)} ${how} outside the workspace. Give a path inside it, relative to its root.`,
  );
}

/** `realpath`, also for a file yet to be made: a write through a dangling link lands at the link's target. */
function followLinks(absolute: string, linksLeft: number): string {
  try {
    return fs.realpathSync.native(absolute);
  } catch (error) {
    if (!isMissing(error) || path.dirname(absolute) === absolute) throw error;
  }
  const folder = followLinks(path.dirname(absolute), linksLeft);
  const entry = path.join(folder, path.basename(absolute));
  let target;
  try {
    target = fs.readlinkSync(entry);
  } catch {
    return entry;
  }
  if (linksLeft === 0) throw new Error("its symbolic links form a loop.");
  return followLinks(path.resolve(folder, target), linksLeft - 1);
}

function relativeTo(root: string, absolute: string): string | undefined {
  // `path.relative` costs as much as reading a small file, so the usual case avoids it.
  const relative = absolute.startsWith(root + path.sep)
    ? absolute.slice(root.length + 1)
    : path.relative(root, absolute);
  if (relative === ".." || relative.startsWith(`..${path.sep}`) || path.isAbsolute(relative))
    return undefined;
  return relative.replaceAll(path.sep, "/") || ".";
}
