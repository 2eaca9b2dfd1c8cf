import type { AgentPool } from "../../agent/agentPool";
import { mapStrings } from "../../base/json";
import { isDiskFull } from "../../base/systemErrors";
import type { Ask, AskResult } from "../../protocol/ask";
import { isInMidMerge } from "../../protocol/state/worktrees";
import type { WorldPort } from "../../runtime/engine/ports";
import { errorData } from "../../protocol/errors";
import { driverError, StorageFailure } from "../../workspace/failures";
import type { World } from "../../workspace/world";
import type { Worktrees } from "../../workspace/worktrees/worktrees";
import type { Recorder } from "../session/recorder";
import type { WorktreeContext } from "./open";

/** A session's worktrees. Their code is loaded on first use, since a run may have none. */
export class SessionWorktrees {
  private opening: Promise<Worktrees> | undefined;

  constructor(
    private readonly context: WorktreeContext,
    private readonly recorder: Recorder,
    private readonly isPermitted: AgentPool["isPermitted"],
  ) {}

  /** The same port, with the calls that name a worktree sent there. */
  around(workspace: WorldPort, interrupt: (message: string) => void): WorldPort {
    const { conceal } = this.context.host.models;
    return {
      perform: async (call, signal, nodeId) => {
        if (call.worktree === undefined) return workspace.perform(call, signal, nodeId);
        try {
          const permit = (paths: string[]) => this.permitMerge(call.worktree!, paths, nodeId, signal);
          const value = await (await this.open()).perform(call, signal, nodeId, permit);
          return {
            outcome: { ok: true, value: conceal && value ? mapStrings(value, conceal) : value },
            saw: [],
          };
        } catch (error) {
          if (error instanceof StorageFailure) interrupt(error.message);
          else if (isDiskFull(error)) interrupt(new StorageFailure("The disk is full", error).message);
          return { outcome: { ok: false, error: errorData(error) }, saw: [] };
        }
      },
    };
  }

  /** Has a subagent answer. One that is on a branch of its own is told so, and its commits are then published. */
  async withBranch(ask: Ask, answer: (ask: Ask) => Promise<AskResult>): Promise<AskResult> {
    const { worktree, onBranch } = ask.subagent.persona;
    if (!onBranch) return answer(ask);
    const worktrees = await this.open();
    const branch = worktrees.branchOf(worktree!);
    const notice = `You work in a private copy of the repository, on the new branch ${branch}. When you finish, the branches that you have committed to are added to the real repository, and nothing is merged.`;
    const result = await answer({ ...ask, instructions: `${ask.instructions}\n\n${notice}` });
    try {
      if (result.kind === "settled") await worktrees.named(worktree!).publish(ask.nodeId, branch);
      return result;
    } catch (error) {
      if (error instanceof StorageFailure)
        return { kind: "halted", reason: "interrupted", message: error.message };
      throw error;
    }
  }

  readonly worldOf = async ({ subagent: { persona }, nodeId }: Ask): Promise<World> => {
    const { world } = this.context;
    const ofSubagent = async () => (await this.open()).worldFor(persona, nodeId);
    if (persona.worktree !== undefined) return ofSubagent();
    if (!persona.readOnly && !this.recorder.state.settings.readOnly) return world;
    return { ...world, runShell: async (...command) => (await ofSubagent()).runShell(...command) };
  };

  async close(): Promise<void> {
    await this.opening?.then((worktrees) => worktrees.close()).catch(() => {});
  }

  /** A merge needs the permissions of any write. Commands change a worktree's files without having asked. */
  private async permitMerge(name: string, paths: string[], nodeId: string, signal: AbortSignal) {
    const { world } = this.context;
    const { needFor } = await import("../../agent/permissions/guardedPaths");
    for (const path of paths) {
      const need = await needFor(world, world.locate(path), "write");
      if (need && !(await this.isPermitted(nodeId, need, signal)))
        throw driverError(
          `The worktree "${name}" was not merged, because that needs permission to ${need.scope}. Its changes stay with the run, for you to merge.`,
        );
    }
  }

  private open(): Promise<Worktrees> {
    return (this.opening ??= import("./open").then(({ openWorktrees }) =>
      openWorktrees(this.context, this.recorder),
    ));
  }
}

/** Takes back half a merge that a kill left in the workspace. Whoever comes to own a run does this first. */
export async function recoverMerges(context: WorktreeContext, recorder: Recorder): Promise<void> {
  if (!isInMidMerge(recorder.state)) return;
  await (await (await import("./open")).openWorktrees(context, recorder)).recover();
}
