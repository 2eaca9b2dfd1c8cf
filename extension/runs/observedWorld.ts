import { errorData } from "../protocol/errors";
import { hasAsks } from "../protocol/script";
import type { RunState } from "../protocol/state/runState";
import type { WorldCall } from "../protocol/world";
import type { WorldPort } from "../runtime/engine/ports";
import { describeCall } from "../wording/words";
import { type CommandJournal, watchCommand } from "../workspace/checkpoints/watchCommand";
import { observationsOf, StorageFailure } from "../workspace/failures";
import type { World } from "../workspace/world";

const DEPENDS_ON_FILES = new Set(["git-changed-files", "git-changes", "git-diff", "git-status"]);

/** The world as a script's steps use it: each result comes with what a later run needs in order to reuse it. */
export function observedWorld(
  world: World,
  state: RunState,
  journal: CommandJournal,
  interrupt: (message: string) => void,
): WorldPort {
  const read = observedRead(world, state);
  return {
    perform(call, signal, nodeId) {
      if (call.op !== "run") return read(call, signal);
      const command = { nodeId, command: describeCall(call), signal };
      const running = watchCommand(world, journal, command, () => world.perform(call, signal));
      return outcomeOf(
        running.catch((error: unknown) => {
          if (error instanceof StorageFailure && !signal.aborted) {
            journal.record({ type: "command-withheld", nodeId });
            interrupt(error.message);
          }
          throw error;
        }),
      );
    },
  };
}

export function observedRead(world: World, state: RunState) {
  // The basis serves only to see past the run's own edits, so a run that can make none skips its cost.
  const mayEdit = hasAsks(state.origin!.script) && !state.settings.readOnly;
  return async (call: WorldCall, signal: AbortSignal) => {
    const basis = mayEdit && DEPENDS_ON_FILES.has(call.op) && world.basisOf(call);
    const { outcome, saw } = await outcomeOf(world.perform(call, signal));
    if (basis && saw[0]?.kind === "query") saw[0].basis = await basis;
    return { outcome, saw };
  };
}

export function outcomeOf(performing: ReturnType<World["perform"]>): ReturnType<WorldPort["perform"]> {
  return performing.then(
    ({ value, saw }) => ({ outcome: { ok: true, value }, saw }),
    (error: unknown) => ({ outcome: { ok: false, error: errorData(error) }, saw: observationsOf(error) }),
  );
}
