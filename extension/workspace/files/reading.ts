import fs from "node:fs";
import path from "node:path";
import { WorkflowError, type ErrorCode } from "../../protocol/errors";
import { formatBytes } from "../../wording/words";
import type { Observation } from "../../protocol/world";
import { stampOf } from "../../base/files";
import { isMissing } from "../../base/systemErrors";
import { cannot, driverError } from "../failures";
import { sha256 } from "../../base/hash";
import { contentHash, hashFile } from "./hash";
import { CAPS, fileSlots } from "../limits";
import { decode, type Decoded, encodeLike, UTF8 } from "./encodings";
import { locate, locateInside, type Location } from "./locate";
import type { Workspace } from "../workspace";

/** Up to here, reading in place is quicker than one trip to the thread pool. */
const SMALL_FILE_BYTES = 64 * 1024;
// Opening a FIFO would otherwise wait for a writer, for ever.
const OPEN_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0);

/** A file as it is, or would be if the user saved it now. Null means no file. */
export interface Content {
  bytes: Buffer | null;
  saved: Buffer | null;
  unsaved?: UnsavedDocument;
}

interface UnsavedDocument {
  text: string;
  encoding: string;
  replace(text: string): Promise<void>;
}

export async function readText(workspace: Workspace, file: Location) {
  const content = await currentContent(workspace, file);
  const hash = contentHash(content.bytes);
  const saw = observe(file, hash);
  if (!content.bytes) throw driverError(`Cannot read ${file.namedPath}: there is no such file.`, saw);
  workspace.secrets.notice(workspace, file.namedPath);
  const decoded = await textOf(workspace, file, content);
  if (decoded) return { text: decoded.text, hash: hash!, saw };
  throw driverError(`Cannot read ${file.namedPath}: it is a binary file, not text.`, saw);
}

/** Undefined for a binary file, or none. */
export async function textOf(
  { buffers }: Workspace,
  file: Pick<Location, "realPath">,
  { bytes, unsaved }: { bytes: Uint8Array | null; unsaved?: UnsavedDocument },
): Promise<Decoded | undefined> {
  return unsaved ?? (bytes ? decode(bytes, buffers?.encodingOf?.(file.realPath)) : undefined);
}

export async function readBytes(workspace: Workspace, given: string, maxBytes: number): Promise<Uint8Array> {
  const file = locateInside(workspace, given, "ArtifactPathOutsideWorkspace");
  const bytes = await diskBytes(file, maxBytes, "ArtifactTooLarge").catch((error: WorkflowError) => {
    throw error.code === "DriverError" ? new WorkflowError("ArtifactSourceMissing", error.message) : error;
  });
  if (bytes) return bytes;
  throw new WorkflowError(
    "ArtifactSourceMissing",
    `Cannot publish ${file.namedPath}: there is no such file.`,
  );
}

/** A link is observed under both names, so that pointing it elsewhere counts as a change. */
export function observe(file: Location, hash: string | null): Observation[] {
  const saw: Observation[] = [{ kind: "file", path: file.path, hash }];
  if (file.namedPath !== file.path) saw.push({ kind: "file", path: file.namedPath, hash });
  return saw;
}

/** The editor's unsaved document for a file, under whichever of its names it was opened. */
function unsavedDocument({ buffers, openedRoot }: Workspace, file: Location): UnsavedDocument | undefined {
  if (!buffers) return undefined;
  for (const name of [file.path, file.namedPath, file.realPath]) {
    const absolutePath = path.resolve(openedRoot, name);
    const text = buffers.unsavedText(absolutePath);
    if (text === undefined) continue;
    const encoding = buffers.encodingOf?.(absolutePath) ?? UTF8;
    return { text, encoding, replace: (newText) => buffers.replaceUnsavedText(absolutePath, newText) };
  }
  return undefined;
}

export async function currentContent(workspace: Workspace, file: Location): Promise<Content> {
  const saved = await diskBytes(file, CAPS.fileBytes, "WorldReadCapExceeded");
  const unsaved = unsavedDocument(workspace, file);
  // The editor hides a BOM and writes it back, and saving must not change the hash.
  return { saved, unsaved, bytes: unsaved ? await encodeLike(saved, unsaved.text, unsaved.encoding) : saved };
}

/** Whether nobody has typed in the file, saved it or put a link in its place since `content` was read. */
export function isStill(workspace: Workspace, file: Location, { saved, unsaved }: Content): boolean {
  if (locate(workspace, file.realPath).realPath !== file.realPath) return false;
  if (unsavedDocument(workspace, file)?.text !== unsaved?.text) return false;
  const stamp = stampOf(file.realPath);
  if (!saved || !stamp) return !saved && !stamp;
  // The stamp comes last, since it is the quickest check, and the write follows at once.
  return saved.equals(fs.readFileSync(file.realPath)) && stampOf(file.realPath) === stamp;
}

export async function currentHash(workspace: Workspace, file: Location): Promise<string | null> {
  try {
    const stats = fs.statSync(file.realPath, { throwIfNoEntry: false });
    // Equal to no content's hash, nor to null.
    if (stats && !stats.isFile()) return sha256(`\0not a file: ${file.path}`);
    if (stats && stats.size > CAPS.fileBytes) return await hashFile(file.realPath, stats.size);
    return contentHash((await currentContent(workspace, file)).bytes);
  } catch (error) {
    if (isMissing(error)) return null;
    throw cannot(`read ${file.namedPath}`, error);
  }
}

async function diskBytes(file: Location, maxBytes: number, tooLarge: ErrorCode): Promise<Buffer | null> {
  try {
    const descriptor = fs.openSync(file.realPath, OPEN_FLAGS);
    try {
      const stats = fs.fstatSync(descriptor);
      if (stats.isDirectory()) throw new Error("it is a folder. List its files with a glob.");
      if (!stats.isFile()) throw new Error("it is a pipe or a device, not a file.");
      if (stats.size > maxBytes) {
        throw new WorkflowError(
          tooLarge,
          `${file.namedPath} is ${formatBytes(stats.size)}, over the limit of ${formatBytes(maxBytes)}.`,
        );
      }
      if (stats.size <= SMALL_FILE_BYTES) {
        // One spare byte shows, with no second call, that the size was the whole of it.
        const bytes = Buffer.allocUnsafe(stats.size + 1);
        const length = fs.readSync(descriptor, bytes, 0, bytes.length, 0);
        if (length === stats.size) return bytes.subarray(0, length);
      }
    } finally {
      fs.closeSync(descriptor);
    }
    return await fileSlots(() => fs.promises.readFile(file.realPath));
  } catch (error) {
    if (isMissing(error)) return null;
    throw cannot(`read ${file.namedPath}`, error);
  }
}
