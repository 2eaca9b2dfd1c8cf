import type { CheckpointId, CommandEvent, CommandRef } from "../../protocol/checkpoints";
import { throwIfStopped } from "../stopping";
import type { Checkpoints } from "./checkpoints";

export interface CommandJournal {
  runId: string;
  record(event: CommandEvent): void;
  /** Resolves when what was recorded is on disk. */
  sync(): Promise<void>;
}

/** Runs a command between two journalled checkpoints. If the first cannot be stored, it does not start. */
export async function watchCommand<Result>(
  { checkpoints }: { checkpoints: Checkpoints },
  journal: CommandJournal,
  { command, signal, ...ref }: CommandRef & { command: string; signal: AbortSignal },
  work: () => Promise<Result>,
): Promise<Result> {
  const before = await checkpoints.take(journal.runId);
  throwIfStopped(signal);
  journal.record({ type: "command-started", ...ref, command, before });
  await journal.sync();
  throwIfStopped(signal);
  try {
    return await work();
  } finally {
    // The command has had its effect, so its result must not be lost to a failure here.
    const ending = signal.aborted
      ? undefined
      : await endingOf(checkpoints, journal.runId, before).catch(() => {});
    if (ending && !signal.aborted) journal.record({ type: "command-ended", ...ref, ...ending });
  }
}

/** What has changed since a command began. */
export async function endingOf(checkpoints: Checkpoints, runId: string, before: CheckpointId | undefined) {
  const after = before && (await checkpoints.take(runId));
  if (!before || !after || before === after) return { after, files: [], lost: [] };
  const diff = await checkpoints.compare(before, after);
  return { after, files: diff.files, lost: await checkpoints.lostWork(diff) };
}
