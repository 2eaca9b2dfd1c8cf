// All that amending needs, so that other runs load none of it.
import type { ReuseControls, ReusePort } from "../runtime/engine/ports";
import { Blobs } from "../runtime/journal/blobs";
import type { EventBody, RunEvent } from "../protocol/events";
import type { CommandChoices } from "../protocol/reuse";
import type { RunState } from "../protocol/state/runState";
import { Disk } from "../reuse/disk";
import { contextOf, Matcher } from "../reuse/matcher";
import { Reuser } from "../reuse/reuser";
import { View } from "../reuse/view";
import type { World } from "../workspace/world";
import { inheritance, readWork } from "./lineage";
import type { Store } from "./store/store";

export { planAmend, refuseIfUnchanged } from "./amendPlanning";
export { inherit, newestSuccessor } from "./lineage";

export interface PreparedReuse {
  instructionsHash: string;
  /** For the session to use in place of those given. */
  world: World;
  history: readonly RunEvent[];
  create(engine: ReuseControls, record: (event: EventBody) => void): ReusePort;
}

/** A word on a command holds for one session. Otherwise "Stop the run" would stop every resume too. */
function withoutWordsOnCommands(history: readonly RunEvent[], { steps }: RunState): RunEvent[] {
  const aboutCommands = new Set(
    history.flatMap((event) =>
      event.type === "escalation-raised" && steps[event.nodeId]?.input.kind === "world"
        ? event.questionId
        : [],
    ),
  );
  return history.filter(
    (event) => event.type !== "escalation-resolved" || !aboutCommands.has(event.questionId),
  );
}

/** `state` already has this session's opening events. `choices` add to those made before the run began. */
export async function prepareReuse(
  store: Store,
  world: World,
  state: RunState,
  events: { history: readonly RunEvent[]; opening: EventBody[] },
  choices: CommandChoices = {},
): Promise<PreparedReuse> {
  const { history, opening } = events;
  const inherited = (inheritance(opening) ?? inheritance(history))!;
  const blobs = new Blobs(store.folderOf(state.runId));
  const work = await readWork(blobs, inherited.earlierWork);
  const view = await View.open(new Disk(world, blobs), state.changes, work, state.origin!.scriptPath);
  const context = await contextOf(world, state.settings);
  const merged = {
    all: choices.all ?? inherited.commands.all,
    each: { ...inherited.commands.each, ...choices.each },
  };
  const matcher = new Matcher(work, context);
  return {
    instructionsHash: context.projectInstructions,
    world: {
      ...world,
      perform(call, ...rest) {
        if (call.op === "run") view.noteLiveCommand();
        return world.perform(call, ...rest);
      },
      runShell: (...args) => (view.noteLiveCommand(), world.runShell(...args)),
      editFile: (file, ...rest) => (view.noteLiveWrite(file.path), world.editFile(file, ...rest)),
      writeFile: (file, ...rest) => (view.noteLiveWrite(file.path), world.writeFile(file, ...rest)),
    },
    history: withoutWordsOnCommands(history, state),
    create: (engine, record) =>
      new Reuser({ state, history, work, matcher, view, choices: merged, record }, engine),
  };
}
