import fs from "node:fs";
import path from "node:path";
import type { OpenBuffers } from "../protocol/world";
import type { Finding } from "./recently";
import { KnownValues } from "./secrets/knownValues";

export interface Workspace {
  /** The real path. */
  root: string;
  /** The path that the user opened, which is how the editor names its documents. */
  openedRoot: string;
  ripgrepPath: string;
  buffers?: OpenBuffers;
  /** Laid over the environment of its commands. */
  env?: Record<string, string | undefined>;
  /** The workspace's folder within its repository, with a closing slash, once git has been asked. */
  gitPrefix?: string;
  /** See `recently`. */
  findings: Map<string, Finding>;
  secrets: KnownValues;
  /** The hash of each file as the script last read it. */
  scriptReads: Map<string, string | null>;
}

export function openWorkspace(
  options: Pick<Workspace, "root" | "ripgrepPath" | "buffers" | "env">,
): Workspace {
  return {
    ...options,
    root: fs.realpathSync.native(options.root),
    openedRoot: path.resolve(options.root),
    findings: new Map(),
    secrets: new KnownValues(),
    scriptReads: new Map(),
  };
}
