import path from "node:path";

export const TEMPORARY_GLOB = ".dwf-*.tmp";

/** Each ends in a random number. They outlive their files, since a listing is read after it was made. */
const names = new Set<string>();

/** A write goes to a file beside its target, then renames it. No search or status should show that file. */
export function noteTemporary(file: string): void {
  names.add(path.basename(file));
}

export function isTemporary(file: string): boolean {
  return names.size > 0 && names.has(path.basename(file));
}
