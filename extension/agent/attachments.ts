// The files that come with a task: those of its `files`, or else those that its instructions name with `${…}`.
import type { Shown, TranscriptEntry } from "../protocol/agentEvents";
import type { Ask } from "../protocol/ask";
import { BYTES_PER_TOKEN } from "../models/tokens";
import { observationsOf } from "../workspace/failures";
import type { Location } from "../workspace/files/locate";
import { isSecretFile } from "../workspace/secrets/secretDiffs";
import { textFilter } from "./secretFilter";
import { pageOf } from "./tools/page";
import { showFile } from "./tools/reading";
import { type CallContext, outcomeOf } from "./tools/toolbox";

type Attachment = Extract<TranscriptEntry, { kind: "attachment" }>;

/** More than this is a list to choose from, and not the subject of the task. */
const MAX_MENTIONED_FILES = 8;
/** Only such a value is taken for a file that may come to exist. */
const FILE_NAME = /^[\p{L}\p{N}_@./-]+\.\p{L}[\p{L}\p{N}]{0,9}$/u;
/** With less room than this, a page is not worth sending. */
const LEAST_PAGE_BYTES = 2000;

/** Each is read only once the one before it has been taken, so that the journal tells when it was seen. */
export async function* attachmentsOf(
  { files, mentions = [] }: Ask,
  roomBytes: number,
  contextFor: () => CallContext,
): AsyncGenerator<Attachment> {
  const { turn } = contextFor();
  const paths = files ?? (await worthAttaching(mentions, contextFor()));
  for (const path of paths) {
    if (turn.attached.has(path)) continue;
    const given = contextFor();
    const leftBytes = roomBytes - turn.attachedTokens * BYTES_PER_TOKEN;
    const context = { ...given, maxBytes: Math.min(given.maxBytes, leftBytes) };
    const shown = await (files ? named(path, context) : mentioned(path, context));
    if (!shown) continue;
    const { text } = shown;
    const framed = text && `<attached path=${JSON.stringify(path)}>\n${text}\n</attached>`;
    yield { kind: "attachment", path, ...shown, text: framed };
  }
}

function named(path: string, given: CallContext): Promise<Shown> {
  if (given.maxBytes < LEAST_PAGE_BYTES)
    return Promise.resolve({ text: "There is no room for it here. Read it when you need it." });
  const { knownFiles } = given.conversation;
  return outcomeOf(given, (context) =>
    showFile({ path }, context, (page) => knownFiles.isInContext("attachment", page)),
  );
}

/** Nobody asked for this file, so it comes whole and with no prompt, or not at all. */
async function mentioned(path: string, context: CallContext): Promise<Shown | undefined> {
  const { world, maxBytes } = context;
  try {
    const file = world.locate(path);
    if (await isSecretFile(world, path)) return undefined;
    const read = await world.readText(file);
    const { lines } = pageOf({ path, ...read, maxBytes }).shown;
    if (lines.to < lines.of) return undefined;
  } catch (error) {
    const saw = observationsOf(error);
    return saw[0]?.hash === null ? { text: "", saw } : undefined;
  }
  const shown = await named(path, { ...context, permit: () => Promise.reject(new Error("It is secret.")) });
  return shown.failed ? undefined : shown;
}

/** The values that are files of the workspace, or look like one that is missing. */
async function worthAttaching(mentions: string[], { world, deps }: CallContext): Promise<string[]> {
  if (mentions.length === 0) return [];
  const filter = await textFilter(world, deps.models);
  const files = mentions.filter((value) => {
    let file: Location;
    try {
      // Finding a network path would call on that host.
      if (/^[\\/]{2}/.test(value) || filter(value) !== value) return false;
      file = world.locate(value);
    } catch {
      return false;
    }
    return file.inside && (world.isFile(file) || FILE_NAME.test(value));
  });
  return files.length <= MAX_MENTIONED_FILES ? files : [];
}
