import fs from "node:fs";
import path from "node:path";
import { isHeldOpen } from "./systemErrors";

const RENAME_ATTEMPTS = 6;

export const PERMISSION_BITS = 0o777;
export const OWNER_ONLY_FOLDER = { recursive: true, mode: 0o700 } as const;

/** Makes a file's creation or renaming survive a power cut. Windows has no such call, and needs none. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform !== "win32") await syncFile(folder, "r");
}

export async function syncFile(file: string, flags = "r+"): Promise<void> {
  const handle = await fs.promises.open(file, flags);
  await handle.sync().finally(() => handle.close());
}

/**
 * Swaps in a file's new content whole. Only a run's owner writes its files, so the temporary name is
 * fixed, and what a killed process left under it is overwritten by the next.
 */
export function replaceFileSync(
  file: string,
  content: string | Uint8Array,
  options = { flush: false },
): void {
  const temporary = path.join(path.dirname(file), `.${path.basename(file)}.tmp`);
  try {
    fs.writeFileSync(temporary, content, { mode: 0o600, ...options });
    renameWhenFree(temporary, file);
  } catch (error) {
    // On a full disk, half a copy would hold the last of the space.
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function renameWhenFree(from: string, to: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      if (!isHeldOpen(error) || attempt === RENAME_ATTEMPTS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 ** attempt);
    }
  }
}

/** Changes whenever the file does. Empty if there is none. */
export function stampOf(file: fs.PathLike): string {
  try {
    const stats = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "";
  } catch {
    return "";
  }
}
