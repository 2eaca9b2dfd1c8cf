import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { PERMISSION_BITS } from "../../base/files";
import { sha256 } from "../../base/hash";
import { whileLocked } from "../../base/machineLock";
import { isDiskFull, isMissing, systemCode } from "../../base/systemErrors";
import type { BlobStore, FileChange, Observation } from "../../protocol/world";
import { formatBytes } from "../../wording/words";
import { cannot, capExceeded, driverError, StorageFailure } from "../failures";
import { CAPS } from "../limits";
import type { Workspace } from "../workspace";
import { decodeAs, reencode, UTF8 } from "./encodings";
import { contentHash } from "./hash";
import { withLineEndsOf } from "./lineEnds";
import type { Location } from "./locate";
import { type Content, currentContent, isStill, observe, textOf } from "./reading";
import { replaceFile } from "./replaceFile";
import { replaceOnce } from "./replaceText";

export interface ChangeRecorder {
  blobs: BlobStore;
  /** Throws to refuse the write. `old` is absent for a new file. No other run writes the file meanwhile. */
  vet?(old: { text: string; hash: string } | undefined, newText: string): Promise<void>;
  /** Awaited once both contents are stored and before the file is touched. If it rejects, nothing is written. */
  onChange(change: FileChange): Promise<void>;
  /** The change that was announced did not land. */
  onWithdrawn?(change: FileChange): void;
}

export interface Written {
  /** Absent if the file already held this text. */
  change?: FileChange;
  /** The content that the write was based on. */
  saw: Observation[];
  /** The text went into the editor's unsaved document, so commands do not see it yet. */
  unsaved: boolean;
}

type Revise = (text: string | undefined) => string;

const LOCK_PATIENCE_MS = 60_000;

export function editFile(
  workspace: Workspace,
  file: Location,
  oldText: string,
  newText: string,
  recorder: ChangeRecorder,
): Promise<Written> {
  const revise: Revise = (text) => {
    if (text === undefined) throw new Error("there is no such file. Check the path, or write a new file.");
    return replaceOnce(text, oldText, newText);
  };
  return inTurn(file, () => rewrite(workspace, file, recorder, revise));
}

export function writeFile(workspace: Workspace, file: Location, content: string, recorder: ChangeRecorder) {
  return inTurn(file, () =>
    rewrite(workspace, file, recorder, (text) => withLineEndsOf(text ?? "", content)),
  );
}

export function restoreFile(
  workspace: Workspace,
  file: Location,
  expected: string | null,
  bytes: Uint8Array | null,
  mode?: (old: number) => number,
): Promise<boolean> {
  return inTurn(file, async () => {
    const content = await currentContent(workspace, file);
    return contentHash(content.bytes) === expected && swap(workspace, file, content, bytes, mode);
  });
}

async function rewrite(workspace: Workspace, file: Location, recorder: ChangeRecorder, revise: Revise) {
  const content = await currentContent(workspace, file);
  const before = contentHash(content.bytes);
  const result = { saw: observe(file, before), unsaved: content.unsaved !== undefined };
  let after;
  try {
    after = await revised(workspace, file, content, revise, recorder);
  } catch (error) {
    throw driverError(`Cannot change ${file.namedPath}: ${messageOf(error)}`, result.saw);
  }
  if (!after) return result;
  if (after.length > CAPS.fileBytes) {
    throw capExceeded(`${file.namedPath} would be over the limit of ${formatBytes(CAPS.fileBytes)}.`);
  }

  return { ...result, change: await land(workspace, file, content, after, recorder) };
}

/** Stores both contents, announces the change and makes it. Null removes the file. Call it in the file's turn. */
export async function land(
  workspace: Workspace,
  file: Location,
  content: Content,
  after: Buffer | null,
  recorder: Omit<ChangeRecorder, "vet">,
  mode?: () => number,
): Promise<FileChange> {
  await Promise.all([content.bytes, after].map(async (bytes) => bytes && recorder.blobs.put(bytes))).catch(
    (error: unknown) => {
      throw new StorageFailure(`The edit of ${file.namedPath} could not be stored`, error);
    },
  );
  const before = contentHash(content.bytes);
  const oldMode = after ? 0 : (fs.statSync(file.realPath, { throwIfNoEntry: false })?.mode ?? 0);
  const change: FileChange = {
    path: file.path,
    before,
    after: contentHash(after),
    ...(!before && foldersToMake(workspace, file)),
    ...(oldMode & fs.constants.S_IXUSR && { wasExecutable: true }),
    ...(oldMode && { modeBefore: oldMode & PERMISSION_BITS }),
  };
  await recorder.onChange(change);
  let landed = false;
  try {
    landed = await swap(workspace, file, content, after, mode);
  } finally {
    if (!landed) recorder.onWithdrawn?.(change);
  }
  if (landed) return change;
  throw driverError(
    `${file.namedPath} was changed by someone else just now. Read it and try again.`,
    observe(file, before),
  );
}

/** Undefined if the file already holds that text. */
async function revised(
  workspace: Workspace,
  file: Location,
  content: Content,
  revise: Revise,
  recorder: ChangeRecorder,
): Promise<Buffer | undefined> {
  const { bytes, unsaved } = content;
  const old = bytes ? await textOf(workspace, file, content) : { text: "", encoding: UTF8 };
  if (!old || old.text.includes("\0"))
    throw new Error("it is a binary file, and rewriting it would damage it.");
  const text = revise(bytes ? old.text : undefined).toWellFormed();
  if (bytes && text === old.text) return undefined;
  await recorder.vet?.(bytes ? { text: old.text, hash: sha256(bytes) } : undefined, text);
  // A rename would replace a read-only file without complaint.
  if (bytes && !unsaved) await fs.promises.access(file.realPath, fs.constants.W_OK);
  const after = await reencode(bytes ?? Buffer.alloc(0), old, text);
  return bytes?.equals(after) ? undefined : after;
}

function foldersToMake({ root }: Workspace, file: Location): Pick<FileChange, "newFolders"> {
  const newFolders = [];
  for (let at = file.path; path.dirname(at) !== at;) {
    at = path.dirname(at);
    if (fs.existsSync(path.resolve(root, at))) break;
    newFolders.push(at);
  }
  return newFolders.length > 0 ? { newFolders } : {};
}

/** Writes only over `content`: recording takes time, and a person may be typing meanwhile. */
async function swap(
  workspace: Workspace,
  file: Location,
  content: Content,
  bytes: Uint8Array | null,
  mode?: (old: number) => number,
): Promise<boolean> {
  const isUnchanged = () => isStill(workspace, file, content);
  try {
    if (content.unsaved) {
      const text = bytes && (await decodeAs(bytes, content.unsaved.encoding));
      if (text === null || !isUnchanged()) return false;
      await content.unsaved.replace(text);
    } else if (bytes) return isUnchanged() && (await replaceFile(file.realPath, bytes, isUnchanged, mode));
    else if (isUnchanged()) fs.rmSync(file.realPath, { force: true });
    else return false;
    return true;
  } catch (error) {
    if (isDiskFull(error))
      throw new StorageFailure(`${file.namedPath} could not be written, and is as it was`, error);
    const blocked = isMissing(error) || systemCode(error) === "EEXIST";
    throw cannot(`write ${file.namedPath}`, blocked ? "part of its path is not a folder." : error);
  }
}

/** One writer at a time, among all runs on this machine. Letter case may not tell two names apart. */
export function inTurn<Result>({ realPath }: Location, work: () => Promise<Result>): Promise<Result> {
  return whileLocked(realPath.toLowerCase(), LOCK_PATIENCE_MS, work);
}
