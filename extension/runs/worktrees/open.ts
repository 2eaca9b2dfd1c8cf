import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER } from "../../base/files";
import { canResume } from "../../protocol/state/selectors";
import { isInMidMerge } from "../../protocol/state/worktrees";
import type { World } from "../../workspace/world";
import { Origin } from "../../workspace/worktrees/origin";
import { Pool } from "../../workspace/worktrees/pool";
import { Worktrees } from "../../workspace/worktrees/worktrees";
import type { RunsHost } from "../api";
import type { Recorder } from "../session/recorder";
import { projectFolder, type Store } from "../store/store";
import { whileRecording } from "../undoing";
import { ripgrepPath } from "../workspaceWorld";
import { markMerging, runsInMidMerge, takeBackHalfMerges } from "./halfMerges";

export interface WorktreeContext {
  host: RunsHost;
  store: Store;
  world: World;
}

export function poolOf({ host, store }: Omit<WorktreeContext, "world">): Pool {
  fs.mkdirSync(store.home, OWNER_ONLY_FOLDER);
  // Commands print real paths, and those must be recognised.
  const folder = path.join(projectFolder(fs.realpathSync.native(store.home), host.workspace), "worktrees");
  return new Pool(folder, async ({ runId, hasOnlyCopy }) => {
    if (!store.has(runId)) return false;
    const run = await store.summaryOf(runId);
    return hasOnlyCopy === true || !run || run.status === "running" || canResume(run);
  });
}

export async function openWorktrees(context: WorktreeContext, recorder: Recorder): Promise<Worktrees> {
  const { host, store, world } = context;
  const { state, writer, sync } = recorder;
  const pool = poolOf(context);
  const origin = await Origin.open({
    ...{ world, pool, runId: state.runId, openedRoot: host.workspace },
    home: fs.realpathSync.native(store.home),
    ripgrepPath: ripgrepPath(host.distDir),
    halfMerges: {
      ofOthers: () => runsInMidMerge(store).filter((runId) => runId !== state.runId),
      takeBack: () => takeBackHalfMerges(store, (runId) => recoverRun(context, runId)),
    },
  });
  let hasMergeEnded = false;
  return new Worktrees(state, origin, {
    contents: writer.blobs,
    record(event) {
      if (event.type === "merge-started") markMerging(store, state.runId, true);
      recorder.record(event);
      hasMergeEnded ||= event.type === "merge-withdrawn" || event.type === "worktree-ended";
    },
    async sync() {
      await sync();
      if (!hasMergeEnded || isInMidMerge(state)) return;
      hasMergeEnded = false;
      markMerging(store, state.runId, false);
    },
  });
}

/** Takes back the half merge of a run that has no owner. */
export function recoverRun(context: WorktreeContext, runId: string): Promise<void> {
  return whileRecording(context.store, runId, async (recorder) => {
    if (isInMidMerge(recorder.state)) await (await openWorktrees(context, recorder)).recover();
    markMerging(context.store, runId, false);
  });
}
