import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { sha256 } from "../../base/hash";
import type { Observation } from "../../protocol/world";
import { driverError } from "../failures";
import type { Workspace } from "../workspace";
import { type ChangeRecorder, inTurn, land, type Written } from "./edits";
import { contentHash } from "./hash";
import type { Location } from "./locate";
import { currentContent, observe, textOf } from "./reading";

export interface RemovalRecorder extends Omit<ChangeRecorder, "vet"> {
  /** Throws to refuse. `text` is absent for a binary file. */
  vet(old: { text?: string; hash: string }): Promise<void> | void;
}

export function deleteFile(
  workspace: Workspace,
  file: Location,
  recorder: RemovalRecorder,
): Promise<Written> {
  return inTurn(file, async () => {
    const { content, saw } = await removable(workspace, file, recorder, "delete");
    return { change: await land(workspace, file, content, null, recorder), saw, unsaved: false };
  });
}

/**
 * Recorded as a new file and then a removal, so that the bytes are somewhere at every moment. If the target
 * already holds them, as after a kill between the two, only the removal is left to do.
 */
export function moveFile(
  workspace: Workspace,
  file: Location,
  target: Location,
  recorder: RemovalRecorder,
): Promise<Written> {
  const [first, second] = [file, target].sort((a, b) =>
    a.realPath.toLowerCase() < b.realPath.toLowerCase() ? -1 : 1,
  );
  const sharesLock = file.realPath.toLowerCase() === target.realPath.toLowerCase();
  // Always in the same order, or two moves could wait for each other.
  return inTurn(first!, () => (sharesLock ? move() : inTurn(second!, move)));

  async function move(): Promise<Written> {
    const { content, bytes, saw } = await removable(workspace, file, recorder, "move");
    const there = await currentContent(workspace, target);
    saw.push(...observe(target, contentHash(there.bytes)));
    if (there.bytes && (sharesLock || !there.bytes.equals(bytes)))
      throw driverError(
        `Cannot move ${file.namedPath}: ${target.namedPath} exists. Delete it first, or choose another name.`,
        saw,
      );
    const { mode } = fs.statSync(file.realPath);
    const copy = there.bytes ? undefined : await land(workspace, target, there, bytes, recorder, () => mode);
    try {
      return { change: await land(workspace, file, content, null, recorder), saw, unsaved: false };
    } catch (error) {
      if (copy) await land(workspace, target, { bytes, saved: bytes }, null, recorder);
      throw error;
    }
  }
}

async function removable(workspace: Workspace, file: Location, recorder: RemovalRecorder, verb: string) {
  const content = await currentContent(workspace, file);
  const { bytes } = content;
  const saw: Observation[] = observe(file, contentHash(bytes));
  try {
    if (!bytes) throw new Error("there is no such file.");
    if (content.unsaved) throw new Error("it has unsaved changes in the editor.");
    // The location is the link's target, which is not what was named.
    if (fs.lstatSync(path.resolve(workspace.root, file.namedPath)).isSymbolicLink())
      throw new Error("it is a symbolic link.");
    await fs.promises.access(file.realPath, fs.constants.W_OK);
    const text = (await textOf(workspace, file, content))?.text;
    await recorder.vet({ text: text?.includes("\0") ? undefined : text, hash: sha256(bytes) });
  } catch (error) {
    throw driverError(`Cannot ${verb} ${file.namedPath}: ${messageOf(error)}`, saw);
  }
  return { content, bytes, saw };
}
