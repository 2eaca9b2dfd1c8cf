import path from "node:path";
import { sha256 } from "../../base/hash";

export const TEMPORARY_GLOB = ".dwf-*.tmp";

/** A write goes to this file and is then renamed. The journal has all that names it, so a resume can remove it. */
export function temporaryFor(realPath: string, contentHash: string): string {
  return path.join(path.dirname(realPath), `.dwf-${sha256(realPath + contentHash).slice(0, 16)}.tmp`);
}

/** No search or status should show one, whichever run is writing it. */
export function isTemporary(file: string): boolean {
  return file.endsWith(".tmp") && /(^|\/)\.dwf-\w{16}\.tmp$/.test(file);
}
