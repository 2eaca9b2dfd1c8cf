import type { Ask } from "../protocol/ask";
import type { Outcome } from "../protocol/events";
import type { ToolCall } from "../protocol/model";
import { watchCommand } from "../workspace/checkpoints/watchCommand";
import { driverError } from "../workspace/failures";
import type { AskTranscript } from "./conversation/transcript";
import { Dialogue, type DialogueServices } from "./conversation/dialogue";
import type { ActiveAsk } from "./activeAsk";
import type { PermissionPrompts } from "./permissions/permissionPrompts";
import { NOT_RUN, UNKNOWN_OUTCOME } from "./conversation/prompts";
import type { Questions } from "./questions";
import { textFilter } from "./secretFilter";
import { judge, rejection, resultForm } from "./submission";
import { onlyReads, Toolbox, type ToolResult } from "./tools/toolbox";
import { fateOfCutOffWrite, isWrite } from "./tools/writing";
import { SUBMIT, type Turn } from "./conversation/turn";
import { MAX_REPAIRS, verdictOn } from "./verdict";

export interface Services extends DialogueServices {
  permissions: PermissionPrompts;
  questions: Questions;
}

/** Takes an ask to its outcome, from its start or from wherever its transcript ends. */
export async function workOn(
  ask: Ask,
  active: ActiveAsk,
  transcript: AskTranscript,
  services: Services,
): Promise<Outcome> {
  const { deps, permissions, questions } = services;
  const { nodeId } = ask;
  const { conversation, add } = transcript;
  const { maxRounds = Infinity } = ask.subagent.persona;
  if (maxRounds < 1 || maxRounds !== Math.floor(maxRounds))
    throw driverError(`A persona's maxRounds must be a whole number, 1 or more, not ${maxRounds}.`);
  const toolbox = new Toolbox(deps, ask.subagent.persona);
  const { tool: submitTool, format } = resultForm(ask);

  if (conversation.turn?.nodeId !== nodeId)
    add({
      kind: "instructions",
      text: (await textFilter(deps.world, deps.models))(ask.instructions),
      format,
    });
  const turn = conversation.turn as Turn;
  const tools = submitTool ? [...toolbox.specs, submitTool] : toolbox.specs;
  const dialogue = new Dialogue({ ask, active, conversation, turn, tools, add }, services);

  function receive(call: ToolCall): ToolResult {
    if (turn.accepted) return { text: "Ignored: a result has already been accepted." };
    const judged = judge(call, ask.schema);
    const { violations } = judged;
    if (violations.length === 0) return { text: "Accepted." };
    if (turn.rejected.length < MAX_REPAIRS) active.record({ type: "node-repairing", nodeId, violations });
    return { text: rejection(judged, ask), failed: true };
  }

  async function carryOut(call: ToolCall): Promise<ToolResult> {
    if (call.name === SUBMIT) return receive(call);
    if (turn.rounds > maxRounds) return { text: NOT_RUN, failed: true };
    if (call.id === turn.startedCallId) {
      const fate = isWrite(call) ? await fateOfCutOffWrite(call, active, deps) : undefined;
      if (fate !== "undone") return fate ?? { text: UNKNOWN_OUTCOME, failed: true };
    }
    if (!onlyReads(call)) await transcript.confirm();
    active.stopWaiting.throwIfAborted();
    const announce = async () => {
      add({ kind: "toolStarted", callId: call.id });
      await deps.sync();
      active.stop.throwIfAborted();
    };
    const journal = { runId: deps.runId, record: active.record.bind(active), sync: announce };
    return toolbox.run(call, {
      deps,
      active,
      conversation,
      turn,
      questions,
      announce,
      watched: (command, work) =>
        watchCommand(deps.world, journal, { nodeId, callId: call.id, command, signal: active.stop }, work),
      world: deps.world,
      stop: active.stop,
      maxBytes: await dialogue.maxResultBytes(),
      saw: [],
      permit: (need) => transcript.confirm().then(() => permissions.require(active, need)),
    });
  }

  for (;;) {
    for (const call of [...turn.pending])
      add({ kind: "toolResult", callId: call.id, ...(await carryOut(call)) });
    transcript.throwIfDiscarded();
    const verdict = verdictOn(turn, ask);
    if (!verdict) await dialogue.advance();
    else if ("ok" in verdict) return verdict;
    else {
      add(verdict);
      if (verdict.nudge) active.record({ type: "node-nudged", nodeId });
    }
  }
}
