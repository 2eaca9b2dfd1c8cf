import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../base/hash";
import { removeIfWeDie } from "../../base/reaper";
import { isHeldOpen } from "../../base/systemErrors";
import { fileSlots } from "../limits";
import { temporaryFor } from "./temporaries";

const RENAME_ATTEMPTS = 6;

/**
 * Gives a file its new content whole, or leaves it as it was. `isUnchanged` is asked once the content is
 * safely on disk, with nothing awaited between its yes and the rename. Without `mode`, the file keeps its own.
 */
export async function replaceFile(
  target: string,
  bytes: Uint8Array,
  isUnchanged: () => boolean,
  mode?: (old: number) => number,
): Promise<boolean> {
  const temporary = temporaryFor(target, sha256(bytes));
  const forget = removeIfWeDie(temporary);
  try {
    await fs.promises.mkdir(path.dirname(target), { recursive: true });
    await fileSlots(() => writeLike(target, temporary, bytes, mode));
    for (let attempt = 1; isUnchanged(); attempt++) {
      try {
        fs.renameSync(temporary, target);
        return true;
      } catch (error) {
        if (!isHeldOpen(error) || attempt === RENAME_ATTEMPTS) throw error;
        await sleep(10 * 2 ** attempt);
      }
    }
    return false;
  } finally {
    removeQuietly(temporary);
    forget();
  }
}

async function writeLike(model: string, file: string, bytes: Uint8Array, mode?: (old: number) => number) {
  const old = fs.statSync(model, { throwIfNoEntry: false });
  removeQuietly(file);
  const handle = await fs.promises.open(file, "wx", old?.mode ?? mode?.(0o666));
  try {
    // Unlike `write`, this goes on after a short write, and so meets the error of a full disk.
    await handle.writeFile(bytes);
    const own = await handle.stat();
    // Only root may give a file away, and some file systems have no modes.
    if (old && (old.uid !== own.uid || old.gid !== own.gid))
      await handle.chown(old.uid, old.gid).catch(() => {});
    const wanted = mode?.((old ?? own).mode) ?? (old ?? own).mode;
    if (wanted !== own.mode) await handle.chmod(wanted).catch(() => {});
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export function removeQuietly(file: string): void {
  try {
    fs.unlinkSync(file);
  } catch {
    // It is not there.
  }
}
