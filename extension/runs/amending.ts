import { projectInstructions } from "../agent/projectInstructions";
import type { ReuseControls, ReusePort } from "../engine/ports";
import { Blobs } from "../journal/blobs";
import { resolveArgs } from "../protocol/args";
import type { EventBody, RunEvent } from "../protocol/events";
import { canonicalJson } from "../protocol/json";
import type { AmendPlan, CommandChoices } from "../protocol/reuse";
import { addUsage, noUsage, type RunState } from "../protocol/runState";
import type { Permissions } from "../protocol/settings";
import { commandsOf } from "../protocol/wording";
import { bequest } from "../reuse/bequest";
import { unfitness } from "../reuse/fitness";
import { type Legacy, permissionsKey } from "../reuse/legacy";
import { Matcher } from "../reuse/matcher";
import { planSteps, workspaceChanged } from "../reuse/planner";
import { Reuser } from "../reuse/reuser";
import { View } from "../reuse/view";
import { sha256 } from "../world/hash";
import type { World } from "../world/world";
import type { Launch, StoredRun } from "./api";
import type { Store } from "./store";

export interface PreparedReuse {
  instructionsHash: string;
  /** For the sitting to use in place of those given. */
  world: World;
  history: readonly RunEvent[];
  create(engine: ReuseControls, record: (event: EventBody) => void): ReusePort;
}

const inheritance = (events: readonly EventBody[]) => events.find((event) => event.type === "run-inherited");

async function readLegacy(blobs: Blobs, hash: string): Promise<Legacy> {
  return JSON.parse((await blobs.get(hash)).toString()) as Legacy;
}

async function legacyOf(blobs: Blobs, { state, events }: StoredRun): Promise<Legacy> {
  const inherited = inheritance(events);
  return bequest(state, events, inherited && (await readLegacy(blobs, inherited.legacy)));
}

async function contextOf(world: World, settings: Permissions) {
  return {
    permissions: permissionsKey(settings),
    projectInstructions: sha256(await projectInstructions(world)),
  };
}

const withScriptAt = (legacy: Legacy, path: string | undefined): Legacy => ({
  ...legacy,
  scriptPaths: legacy.scriptPaths.concat(path ?? []),
});

/** What a successor would start from. `mayBeUnchanged` holds if only the workspace can make it differ. */
async function compare(store: Store, world: World, run: StoredRun, launch: Launch) {
  const { state } = run;
  const origin = state.origin!;
  const blobs = new Blobs(store.folderOf(state.runId));
  const legacy = await legacyOf(blobs, run);
  const changes = state.changes.map((change) => ({ ...change, leftOver: true }));
  const context = await contextOf(world, launch.settings);
  const argsChanged =
    canonicalJson(resolveArgs(launch.script.header, launch.args).args) !== canonicalJson(origin.args);
  const lastInstructions = run.events.findLast((event) => event.type === "instructions-read")?.hash;
  const changed =
    launch.script.source !== origin.script.source ||
    argsChanged ||
    origin.rehearsal ||
    context.permissions !== permissionsKey(state.settings) ||
    context.projectInstructions !== (lastInstructions ?? context.projectInstructions);
  const failed = legacy.steps.some(
    (step) => !step.unreached && step.outcome?.ok === false && unfitness(step),
  );
  return {
    legacy,
    context,
    argsChanged,
    writes: [...changes, ...legacy.outputs],
    openView: () => View.open(world, blobs, changes, withScriptAt(legacy, launch.scriptPath)),
    mayBeUnchanged: !changed && !failed && (state.status === "completed" || state.status === "running"),
  };
}

/** A plan's `unchanged`, without the cost of the rest. */
export async function isUnchanged(
  store: Store,
  world: World,
  run: StoredRun,
  launch: Launch,
): Promise<boolean> {
  const { legacy, openView, mayBeUnchanged } = await compare(store, world, run, launch);
  return mayBeUnchanged && !(await workspaceChanged(legacy, await openView()));
}

export async function planAmend(
  store: Store,
  world: World,
  run: StoredRun,
  launch: Launch,
): Promise<AmendPlan> {
  const { origin, settings, status } = run.state;
  const { openView, mayBeUnchanged, ...basis } = await compare(store, world, run, launch);
  const [oldScript, newScript] = [origin!.script, launch.script];
  const planned = await planSteps({ ...basis, view: await openView(), oldScript, newScript });
  const approved = new Set(commandsOf(oldScript));
  return {
    steps: planned.steps,
    oldSource: oldScript.source,
    newCommands: commandsOf(newScript).filter((line) => !approved.has(line)),
    newPermissions: addedPermissions(settings, launch.settings),
    unchanged: mayBeUnchanged && !planned.workspaceChanged,
    live: status === "running",
  };
}

function addedPermissions(old: Permissions, next: Permissions): string[] {
  return [
    ...(old.readOnly && !next.readOnly ? ["edit files"] : []),
    ...next.allowedCommands
      .filter((name) => !old.allowedCommands.includes(name))
      .map((name) => `run ${name}`),
    ...next.externalTools
      .filter((name) => !old.externalTools.includes(name))
      .map((name) => `use the tool ${name}`),
  ];
}

/** Copies all that the successor needs into its own folder, so that the predecessor can be deleted. */
export async function inherit(
  store: Store,
  run: StoredRun,
  successor: string,
  commands: CommandChoices,
): Promise<EventBody> {
  const { runId, changes, usage, inherited } = run.state;
  const [from, to] = [new Blobs(store.folderOf(runId)), new Blobs(store.folderOf(successor))];
  const contents = new Set(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  for (const hash of contents) to.write(await from.get(hash));
  const legacy = to.write(JSON.stringify(await legacyOf(from, run)));
  await to.sync([...contents, legacy]);
  return {
    type: "run-inherited",
    legacy,
    changes,
    commands,
    spent: addUsage(inherited?.spent ?? noUsage(), usage),
  };
}

/** A word on a command holds for one sitting. Otherwise "Stop the run" would stop every resume too. */
function withoutWordsOnCommands(history: readonly RunEvent[], { nodes }: RunState): RunEvent[] {
  const aboutCommands = new Set(
    history.flatMap((event) =>
      event.type === "escalation-raised" && nodes[event.nodeId]?.input.kind === "world"
        ? event.questionId
        : [],
    ),
  );
  return history.filter(
    (event) => event.type !== "escalation-resolved" || !aboutCommands.has(event.questionId),
  );
}

/** `state` already has this sitting's opening events. `choices` add to those made before the run began. */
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
  const legacy = await readLegacy(blobs, inherited.legacy);
  const view = await View.open(world, blobs, state.changes, withScriptAt(legacy, state.origin!.scriptPath));
  const context = await contextOf(world, state.settings);
  const merged = {
    all: choices.all ?? inherited.commands.all,
    each: { ...inherited.commands.each, ...choices.each },
  };
  const matcher = new Matcher(legacy, context);
  return {
    instructionsHash: context.projectInstructions,
    world: {
      ...world,
      editFile: (file, ...rest) => (view.noteLiveWrite(file.path), world.editFile(file, ...rest)),
      writeFile: (file, ...rest) => (view.noteLiveWrite(file.path), world.writeFile(file, ...rest)),
    },
    history: withoutWordsOnCommands(history, state),
    create: (engine, record) =>
      new Reuser({ state, history, legacy, matcher, view, choices: merged, record }, engine),
  };
}
