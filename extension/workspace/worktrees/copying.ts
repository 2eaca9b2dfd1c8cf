// Copies many files as they are. One by one through promises, most of the time would go to handing each to a thread.
import { once } from "node:events";
import os from "node:os";
import { Worker } from "node:worker_threads";
import { allSettledOrThrow } from "../../base/promises";

const FILES_PER_THREAD = 2000;
const MOST_THREADS = 4;

/** The file may have gone since it was listed, or not be ours to read. */
export const PASSED_OVER = /^(ENOENT|ENOTDIR|EACCES|EPERM)$/;

/** Without `EXCL`, Node empties the new file first, which makes ext4 write it out at once. Build tools go by the times. */
const THREAD = `
const fs = require("node:fs");
const { from, to, files } = require("node:worker_threads").workerData;
for (const file of files) {
  try {
    const { atimeMs, mtimeMs } = fs.statSync(from + "/" + file);
    fs.copyFileSync(from + "/" + file, to + "/" + file, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    fs.utimesSync(to + "/" + file, atimeMs / 1000, mtimeMs / 1000);
  } catch (error) {
    if (!${String(PASSED_OVER)}.test(error.code)) throw error;
  }
}`;

/** Their folders must exist. The copies share the originals' blocks where the file system can. */
export async function copyFiles(from: string, to: string, files: string[]): Promise<void> {
  const threads = Math.min(
    Math.ceil(files.length / FILES_PER_THREAD),
    MOST_THREADS,
    os.availableParallelism(),
  );
  const share = Math.ceil(files.length / threads);
  // In runs, since two threads in one folder wait for each other.
  const copyShare = (_: unknown, at: number) => {
    const workerData = { from, to, files: files.slice(at * share, (at + 1) * share) };
    return once(new Worker(THREAD, { eval: true, execArgv: [], workerData }), "exit");
  };
  await allSettledOrThrow(Array.from({ length: threads }, copyShare));
}
