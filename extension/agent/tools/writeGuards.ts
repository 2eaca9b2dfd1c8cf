// What a subagent's write must not do, whatever its permissions.
import type { Location } from "../../workspace/files/locate";
import { withUnixLineEnds } from "../../workspace/files/lineEnds";
import { BLOT, holdsSecret } from "../../workspace/secrets/secretText";
import { needFor } from "../permissions/guardedPaths";
import { pageOf } from "./page";
import type { ToolContext } from "./tool";

/** Ours, and the one that stands for a provider's key. */
const BLOTS = [BLOT, "[API key]"];
/** Room for the refusal's own words. */
const FRAME_BYTES = 600;

const REASONS = {
  unseen: "it exists, and you have not read it",
  outdated: "someone else has changed it since you read it",
  partly: "you have read only part of it",
};

/** Refuses to replace text that the subagent has not seen, and shows it that text if it may read it. */
export async function refuseUnseen(
  file: Location,
  old: { text: string; hash: string },
  context: ToolContext,
) {
  const { world, conversation, turn, maxBytes } = context;
  const standing = conversation.knownFiles.standingOf(file.path, old.hash);
  if (standing === "seen" || old.text === "") return;
  const isInTask = withUnixLineEnds(turn.task).includes(withUnixLineEnds(old.text).trim());
  if (isInTask && world.scriptHasRead(file, old.hash)) return;

  const refusal = `${REASONS[standing]}. Nothing was written.`;
  const isGuarded = holdsSecret(old.text) || (await needFor(world, file, "read"));
  if (standing === "partly" || isGuarded)
    throw new Error(`${refusal} Read all of it first, or use edit_file.`);
  const { text, shown } = pageOf({ path: file.path, ...old, maxBytes: maxBytes - FRAME_BYTES });
  context.annotate({ shown });
  throw new Error(
    `${refusal} Make your change again, keeping what should stay of its present text:\n${text}`,
  );
}

/** For a change that loses no text, or a file that has none: it need not have been read, but must be as it was then. */
export function refuseOutdated(file: Location, hash: string, { conversation }: ToolContext): void {
  if (conversation.knownFiles.standingOf(file.path, hash) === "outdated")
    throw new Error(`${REASONS.outdated}. Nothing was done. Read it again first.`);
}

/** A subagent that was shown a blot in place of a secret would otherwise write the blot over the secret. */
export async function refuseBlots(oldText: string, newText: string, { conversation, deps }: ToolContext) {
  const countIn = (text: string, blot: string) => text.split(blot).length;
  for (const blot of BLOTS) {
    if (!newText.includes(blot) || countIn(newText, blot) <= countIn(oldText, blot)) continue;
    const filter = await deps.world.secretFilter();
    const shown = [
      oldText,
      ...conversation.messages.flatMap(({ role, text }) => (role === "assistant" ? [] : text)),
    ];
    if (!shown.some((text) => filter(deps.models.conceal?.(text) ?? text).includes(blot))) continue;
    throw new Error(
      `"${blot}" only stands for a secret that you were not shown, and writing it would destroy that secret. ` +
        `Nothing was written. Use edit_file on the text around it.`,
    );
  }
}

export function explainMissedBlot(error: Error, oldText: string): Error {
  const blot = BLOTS.find((each) => oldText.includes(each));
  if (blot && error.message.includes("oldText is not in the file"))
    error.message += ` "${blot}" stands for a secret: choose a passage before or after it.`;
  return error;
}
