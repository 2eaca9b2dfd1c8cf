import { Refusal } from "../../protocol/errors";
import { leftOverPaths, pathsOf } from "../../protocol/state/runState";
import { formatBytes, plural } from "../../wording/words";
import { openRuns } from "../../runs/runs";
import { EXIT, labelled, print, requireApproval } from "../terminal";
import { leaveWasmUnoptimised } from "../wasmTiering";
import { findRun, terminalHost } from "../workspaceRuns";

export async function stop(run: string): Promise<number> {
  const { runs, runId } = await findRun(run);
  await runs.control(runId, { kind: "stop", reason: "user" });
  print(`Stopped ${runId}.`);
  return EXIT.ok;
}

export async function answer(questionId: string, text: string): Promise<number> {
  const runs = openRuns(terminalHost());
  for (const { runId, status } of await runs.list()) {
    if (status !== "running") continue;
    try {
      await runs.control(runId, { kind: "answer", questionId, answer: text });
      print("Answered.");
      return EXIT.ok;
    } catch (error) {
      const { questions } = (await runs.load(runId)).state;
      if (!(error instanceof Refusal) || questions.some((open) => open.questionId === questionId))
        throw error;
    }
  }
  throw new Refusal(
    `No running workflow in this folder waits on ${questionId}. If its run has stopped, resume it first.`,
  );
}

export async function undo(
  run: string,
  { yes, leftOver }: { yes?: boolean; leftOver?: boolean },
): Promise<number> {
  leaveWasmUnoptimised();
  const { runs, runId } = await findRun(run);
  const { state } = await runs.load(runId);
  const paths = leftOver ? leftOverPaths(state) : pathsOf(state.changes);
  if (paths.length === 0) {
    print("Its subagents have no edits to undo. The effects of commands are not covered.");
    return EXIT.ok;
  }
  if (!yes) print(labelled([["Edited", paths]]));
  await requireApproval(`Undo the edits to ${plural(paths.length, "file")}?`, yes);
  const { restored, kept } = await runs.undo(runId, paths);
  print(
    labelled([
      ["Restored", restored],
      ["Kept", kept.map((path) => `${path} (edited again since)`)],
      ["Note", ["The effects of commands are not undone."]],
    ]),
  );
  return EXIT.ok;
}

export async function remove(run: string, { yes }: { yes?: boolean }): Promise<number> {
  const { runs, runId } = await findRun(run);
  const size = formatBytes(await runs.sizeOf(runId));
  await requireApproval(`Delete ${runId}, with its answers and artifacts (${size})?`, yes);
  await runs.delete(runId);
  print(`Deleted ${runId} (${size}).`);
  return EXIT.ok;
}
