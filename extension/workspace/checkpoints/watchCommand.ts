import fs from "node:fs";
import path from "node:path";
import type { CheckpointId, CommandEvent, CommandRef, Difference } from "../../protocol/checkpoints";
import { throwIfStopped } from "../stopping";
import type { Checkpoints } from "./checkpoints";

export interface CommandJournal {
  runId: string;
  record(event: CommandEvent): void;
  /** Resolves when what was recorded is on disk. */
  sync(): Promise<void>;
}

interface Place {
  root: string;
  checkpoints: Checkpoints;
}

interface Started {
  before: CheckpointId;
  startedAt: number;
}

/** The clock that stamps files runs a little behind ours. */
const CLOCK_LAG_MS = 50;

/** Runs a command between two journalled checkpoints. If the first cannot be stored, it does not start. */
export async function watchCommand<Result>(
  world: Place,
  journal: CommandJournal,
  { command, signal, ...ref }: CommandRef & { command: string; signal: AbortSignal },
  work: () => Promise<Result>,
): Promise<Result> {
  const { runId } = journal;
  const startedAt = Date.now();
  const before = await world.checkpoints.take(runId);
  throwIfStopped(signal);
  journal.record({ type: "command-started", ...ref, command, before });
  await journal.sync();
  throwIfStopped(signal);
  try {
    return await world.checkpoints.whileAlive(runId, work);
  } finally {
    // The command has had its effect, so its result must not be lost to a failure here. `endCutOff` follows up.
    const ending = !before
      ? { files: [], lost: [] }
      : !signal.aborted && (await endingOf(world, runId, { before, startedAt }).catch(() => undefined));
    if (ending && !signal.aborted) journal.record({ type: "command-ended", ...ref, ...ending });
  }
}

/** Records what changed during commands that were stopped or killed, leaving out what has changed since. */
export async function endCutOff(
  world: Place,
  journal: Omit<CommandJournal, "sync">,
  commands: (CommandRef & Started)[],
): Promise<void> {
  if (commands.length === 0) return;
  const lastStart = Math.max(...commands.map(({ startedAt }) => startedAt));
  const endedBy = await world.checkpoints.endOfWork(journal.runId, lastStart);
  for (const { nodeId, callId, ...started } of commands) {
    const { files, lost } = await endingOf(world, journal.runId, started);
    const isLost = new Set(lost);
    const its = files.filter((file) => isLost.has(file.path) || changedAt(world, file) <= endedBy);
    journal.record({ type: "command-ended", nodeId, callId, files: its, lost });
  }
}

async function endingOf(world: Place, runId: string, { before, startedAt }: Started) {
  const { checkpoints } = world;
  const after = await checkpoints.take(runId);
  if (!after || before === after) return { after, files: [], lost: [] };
  const diff = await checkpoints.compare(before, after);
  // A file that is merely no longer ignored looks new, and an undo would delete it.
  const rulesChanged = diff.files.some((file) => path.posix.basename(file.path) === ".gitignore");
  const changed = diff.files.filter(
    (file) => !rulesChanged || file.before !== null || changedAt(world, file) >= startedAt - CLOCK_LAG_MS,
  );
  const [hashes, lost, modes] = await Promise.all([
    checkpoints.hashesOf(changed.flatMap((file) => [file.before, file.after])),
    checkpoints.lostWork(diff),
    checkpoints.privateModesOf(changed.filter((file) => file.after === null).map((file) => file.path)),
  ]);
  const files = changed.map((file, at) => ({
    ...file,
    beforeHash: hashes[2 * at] ?? null,
    afterHash: hashes[2 * at + 1] ?? null,
    modeBefore: modes.get(file.path),
  }));
  return { after, files, lost };
}

/** 0 for a file that is gone. */
function changedAt({ root }: Place, file: Difference): number {
  try {
    return fs.lstatSync(path.join(root, file.path)).ctimeMs;
  } catch {
    return 0;
  }
}
