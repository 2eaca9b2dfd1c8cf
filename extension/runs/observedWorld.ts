import type { WorldPort } from "../runtime/engine/ports";
import { errorData } from "../protocol/errors";
import type { RunState } from "../protocol/state/runState";
import { hasAsks } from "../protocol/script";
import type { Observation } from "../protocol/world";
import { describeCall } from "../wording/words";
import { type CommandJournal, watchCommand } from "../workspace/checkpoints/watchCommand";
import { observationsOf } from "../workspace/failures";
import type { World } from "../workspace/world";

const DEPENDS_ON_FILES = new Set(["git-changed-files", "git-diff", "git-status"]);

/** The world as a script's steps use it: each result comes with what a later run needs in order to reuse it. */
export function observedWorld(world: World, state: RunState, journal: CommandJournal): WorldPort {
  const asksSubagents = hasAsks(state.origin!.script);
  return {
    async perform(call, signal, nodeId) {
      if (call.op === "run") {
        const command = { nodeId, command: describeCall(call), signal };
        return observedCommand(world, signal, () =>
          watchCommand(world, journal, command, () => world.perform(call, signal)),
        );
      }
      // Needed only to see past this run's own edits, so a run that can make none skips the cost.
      const needsBasis = asksSubagents && DEPENDS_ON_FILES.has(call.op) && !state.settings.readOnly;
      const basis = needsBasis ? Promise.all([world.snapshot(), world.refsOf(call)]) : undefined;
      const { outcome, saw } = await outcomeOf(world.perform(call, signal));
      if (basis && saw[0]?.kind === "query") {
        const [workspace, refs] = await basis;
        saw[0].git = { state: workspace, refs };
      }
      return { outcome, saw };
    },
  };
}

/** The workspace at its end shows what it wrote. */
async function observedCommand(world: World, signal: AbortSignal, run: () => ReturnType<World["perform"]>) {
  const states = [await world.snapshot()];
  const { outcome } = await outcomeOf(run());
  if (!signal.aborted) states.push(await world.snapshot());
  return { outcome, saw: states.map((state): Observation => ({ kind: "workspace", state })) };
}

export function outcomeOf(performing: ReturnType<World["perform"]>): ReturnType<WorldPort["perform"]> {
  return performing.then(
    ({ value, saw }) => ({ outcome: { ok: true, value }, saw }),
    (error: unknown) => ({ outcome: { ok: false, error: errorData(error) }, saw: observationsOf(error) }),
  );
}
