import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors";
import { formatBytes } from "../../wording/words";
import type { BlobStore, FileChange, Observation } from "../../protocol/world";
import { isHeldOpen, isMissing, systemCode } from "../../base/systemErrors";
import { cannot, capExceeded, driverError } from "../failures";
import { BOM, currentBytes, currentHash, observe, unsavedDocument, utf8 } from "./reading";
import { contentHash } from "./hash";
import { CAPS, fileSlots } from "../limits";
import { withLineEndsOf } from "./lineEnds";
import { locate, type Location } from "./locate";
import { replaceOnce } from "./replaceText";
import { noteTemporary } from "./temporaries";
import type { Workspace } from "../workspace";

export interface ChangeRecorder {
  blobs: BlobStore;
  /** Awaited once both contents are stored and before the file is touched. If it rejects, nothing is written. */
  onChange(change: FileChange): Promise<void>;
}

export interface Written {
  /** Absent if the file already held this text. */
  change?: FileChange;
  /** The content that the write was based on. */
  saw: Observation[];
  /** The text went into the editor's unsaved document, so commands do not see it yet. */
  unsaved: boolean;
}

const RENAME_ATTEMPTS = 6;
/** The last write queued for each real path, across all runs in the process. */
const queues = new Map<string, Promise<unknown>>();

export function editFile(
  workspace: Workspace,
  file: Location,
  oldText: string,
  newText: string,
  recorder: ChangeRecorder,
): Promise<Written> {
  return rewrite(workspace, file, recorder, (text) => {
    if (text === undefined) throw new Error("there is no such file. Check the path, or write a new file.");
    return replaceOnce(text, oldText, newText);
  });
}

export function writeFile(workspace: Workspace, file: Location, content: string, recorder: ChangeRecorder) {
  return rewrite(workspace, file, recorder, (text) => withLineEndsOf(text ?? "", content));
}

export function restoreFile(
  workspace: Workspace,
  file: Location,
  expected: string | null,
  bytes: Uint8Array | null,
): Promise<boolean> {
  return inTurn(file, () => swap(workspace, file, expected, bytes));
}

function rewrite(
  workspace: Workspace,
  file: Location,
  recorder: ChangeRecorder,
  revise: (text: string | undefined) => string,
): Promise<Written> {
  return inTurn(file, async () => {
    const before = await currentBytes(workspace, file);
    const saw = observe(file, contentHash(before));
    const unsaved = unsavedDocument(workspace, file) !== undefined;
    let after;
    try {
      after = revisedBytes(before, revise);
      // A rename would replace a read-only file without complaint.
      if (before && !unsaved) await fs.access(file.realPath, fs.constants.W_OK);
    } catch (error) {
      throw driverError(`Cannot change ${file.namedPath}: ${messageOf(error)}`, saw);
    }
    if (after.length > CAPS.fileBytes) {
      throw capExceeded(`${file.namedPath} would be over the limit of ${formatBytes(CAPS.fileBytes)}.`);
    }
    if (before?.equals(after)) return { saw, unsaved };

    const [beforeHash, afterHash] = await Promise.all([
      before && recorder.blobs.put(before),
      recorder.blobs.put(after),
    ]);
    const change = {
      path: file.path,
      before: beforeHash,
      after: afterHash,
      ...(!before && foldersToMake(workspace, file)),
    };
    await recorder.onChange(change);
    if (await swap(workspace, file, beforeHash, after)) return { change, saw, unsaved };
    throw driverError(`${file.namedPath} was changed by someone else just now. Read it and try again.`, saw);
  });
}

function foldersToMake({ root }: Workspace, file: Location): Pick<FileChange, "newFolders"> {
  const newFolders = [];
  for (let at = file.path; path.dirname(at) !== at;) {
    at = path.dirname(at);
    if (existsSync(path.resolve(root, at))) break;
    newFolders.push(at);
  }
  return newFolders.length > 0 ? { newFolders } : {};
}

function revisedBytes(before: Buffer | null, revise: (text: string | undefined) => string): Buffer {
  if (!before) return Buffer.from(revise(undefined));
  if (!isUtf8(before) || before.includes(0)) {
    throw new Error("it is not UTF-8 text, and rewriting it would damage it. Convert it to UTF-8 first.");
  }
  const text = revise(utf8.decode(before));
  const needsBom = before.toString("utf8", 0, 3) === BOM && !text.startsWith(BOM);
  return Buffer.from(needsBom ? BOM + text : text);
}

/** Writes only over the expected content: recording takes time, and a person may be typing meanwhile. */
async function swap(workspace: Workspace, file: Location, expected: string | null, bytes: Uint8Array | null) {
  if (locate(workspace, file.realPath).realPath !== file.realPath) return false;
  if ((await currentHash(workspace, file)) !== expected) return false;
  const unsaved = unsavedDocument(workspace, file);
  if (unsaved && !bytes) return false;
  try {
    if (!bytes) await fs.rm(file.realPath, { force: true });
    else if (unsaved) await unsaved.replace(utf8.decode(bytes));
    else await fileSlots(() => writeAtomically(file.realPath, bytes));
  } catch (error) {
    const blocked = isMissing(error) || systemCode(error) === "EEXIST";
    throw cannot(`write ${file.namedPath}`, blocked ? "part of its path is not a folder." : error);
  }
  return true;
}

async function writeAtomically(target: string, bytes: Uint8Array): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await fs.mkdir(path.dirname(target), { recursive: true });
  for (let attempt = 1; ; attempt++) {
    try {
      return await writeFileAtomic(target, Buffer.from(bytes), { tmpfileCreated: noteTemporary });
    } catch (error) {
      if (!isHeldOpen(error) || attempt === RENAME_ATTEMPTS) throw error;
      await sleep(10 * 2 ** attempt);
    }
  }
}

function inTurn<T>({ realPath }: Location, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(realPath) ?? Promise.resolve()).then(work, work);
  queues.set(realPath, turn);
  return turn.finally(() => {
    if (queues.get(realPath) === turn) queues.delete(realPath);
  });
}
