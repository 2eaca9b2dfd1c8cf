import fs from "node:fs/promises";
import path from "node:path";
import { LIMITS } from "../runtime/engine/limits";
import { Blobs } from "../runtime/journal/blobs";
import { resolveArgs } from "../protocol/args";
import { Refusal } from "../protocol/errors";
import { canonicalJson } from "../base/json";
import type { AmendPlan, NewPermission, PlannedStep } from "../protocol/reuse";
import { UNCHANGED_REFUSAL } from "../wording/reuse";
import { noUsage } from "../protocol/usage";
import { pathsOf, type RunState } from "../protocol/state/runState";
import type { Permissions } from "../protocol/settings";
import { commandsOf } from "../wording/words";
import { withEditsTrusted } from "../reuse/commandEdits";
import { Disk } from "../reuse/disk";
import { type EarlierWork, permissionsKey } from "../reuse/earlierWork";
import { unfitness } from "../reuse/fitness";
import { contextOf } from "../reuse/matcher";
import { planSteps, workspaceChanged } from "../reuse/planner";
import { View } from "../reuse/view";
import { sha256 } from "../base/hash";
import type { World } from "../workspace/world";
import type { Launch, StoredRun } from "./api";
import { newestSuccessor, workOf } from "./lineage";
import type { Store } from "./store/store";

/** The file artifacts whose source is no longer what was last published. */
async function outdatedArtifacts(
  folder: string,
  world: World,
  { artifacts }: RunState,
): Promise<PlannedStep[]> {
  const steps: PlannedStep[] = [];
  for (const { artifactId, file, sourcePath } of new Map(
    artifacts.map((each) => [each.sourcePath, each]),
  ).values()) {
    if (file === undefined || sourcePath === undefined) continue;
    const same = await Promise.all([
      fs.readFile(path.join(folder, file)),
      world.readBytes(sourcePath, LIMITS.artifactFileBytes),
    ]).then(
      ([published, source]) => published.equals(source),
      () => false,
    );
    if (same) continue;
    const reason = { kind: "fileChanged", path: sourcePath } as const;
    steps.push({ stepId: file, kind: "read", label: artifactId, fate: "again", reason, usage: noUsage() });
  }
  return steps;
}

/** What a successor would start from. `mayBeUnchanged` holds if only the workspace can make it differ. */
async function compare(store: Store, world: World, run: StoredRun, launch: Launch) {
  const { state } = run;
  const origin = state.origin!;
  const blobs = new Blobs(store.folderOf(state.runId));
  const work = await workOf(blobs, run);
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
  const failed =
    work.steps.some((step) => !step.unreached && step.outcome?.ok === false && unfitness(step)) ||
    run.events.some(
      (event) => event.type === "node-settled" && event.input?.kind === "artifact" && !event.outcome.ok,
    );
  const artifacts = await outdatedArtifacts(store.folderOf(state.runId), world, state);
  const disk = new Disk(world, blobs);
  const isSound = !failed && (state.status === "completed" || state.status === "running");
  return {
    work,
    context,
    argsChanged,
    artifacts,
    writes: [...changes, ...work.commandEdits],
    viewOf: (work: EarlierWork) => View.open(disk, changes, work, launch.scriptPath),
    mayBeUnchanged: isSound && !changed && artifacts.length === 0,
  };
}

/** Decides as a plan's `unchanged` does, without the cost of the rest. */
export async function refuseIfUnchanged(store: Store, world: World, runId: string, launch: Launch) {
  if ((await store.summaryOf(runId))?.scriptHash !== sha256(launch.script.source)) return;
  const { work, viewOf, mayBeUnchanged } = await compare(store, world, await store.load(runId), launch);
  if (mayBeUnchanged && !(await workspaceChanged(work, await viewOf(work))))
    throw new Refusal(UNCHANGED_REFUSAL);
}

export async function planAmend(
  store: Store,
  world: World,
  named: StoredRun,
  launch: Launch,
): Promise<AmendPlan> {
  const runId = await newestSuccessor(store, named.state.runId);
  const run = runId === named.state.runId ? named : await store.load(runId);
  const { origin, settings, status } = run.state;
  const { work, viewOf, artifacts, mayBeUnchanged, ...basis } = await compare(store, world, run, launch);
  const [oldScript, newScript] = [origin!.script, launch.script];
  const plan = async (work: EarlierWork) => {
    const planned = await planSteps({ ...basis, work, view: await viewOf(work), oldScript, newScript });
    return { ...planned, steps: planned.steps.concat(artifacts) };
  };
  const { steps, workspaceChanged } = await plan(work);
  const paths = pathsOf(work.commandEdits.filter((edit) => !edit.trusted));
  const stepsIfTrusted =
    workspaceChanged && paths.length > 0 ? (await plan(withEditsTrusted(work))).steps : steps;
  const fatesOf = (planned: PlannedStep[]) => planned.map((step) => step.fate).join();
  const approved = new Set(commandsOf(oldScript));
  return {
    steps,
    doubtfulEdits: fatesOf(steps) === fatesOf(stepsIfTrusted) ? undefined : { paths, stepsIfTrusted },
    buildsOn: run === named ? undefined : runId,
    oldSource: oldScript.source,
    newCommands: commandsOf(newScript).filter((line) => !approved.has(line)),
    newPermissions: addedPermissions(settings, launch.settings),
    unchanged: mayBeUnchanged && !workspaceChanged,
    live: status === "running",
  };
}

function addedPermissions(old: Permissions, next: Permissions): NewPermission[] {
  const added = (kind: "command" | "tool", list: "allowedCommands" | "externalTools") =>
    next[list].filter((name) => !old[list].includes(name)).map((name) => ({ kind, name }));
  return [
    ...(old.readOnly && !next.readOnly ? [{ kind: "edit" } as const] : []),
    ...added("command", "allowedCommands"),
    ...added("tool", "externalTools"),
  ];
}
