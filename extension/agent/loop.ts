import type { AgentEvent } from "../protocol/agentEvents";
import type { Ask } from "../protocol/ask";
import type { Outcome } from "../protocol/events";
import type { ToolCall } from "../protocol/model";
import { watchCommand } from "../workspace/checkpoints/watchCommand";
import { driverError } from "../workspace/failures";
import type { AskTranscript } from "./conversation/transcript";
import { Dialogue, type DialogueServices } from "./conversation/dialogue";
import type { ActiveAsk } from "./activeAsk";
import type { PermissionPrompts } from "./permissions/permissionPrompts";
import { attachmentsOf } from "./attachments";
import { folderInstructions } from "./conversation/projectInstructions";
import type { ResultNotes } from "./tools/tool";
import {
  ACCEPTED_SO_FAR,
  BESIDE_FAILURE,
  BESIDE_INSTRUCTIONS,
  NOT_RUN,
  UNKNOWN_OUTCOME,
} from "./conversation/prompts";
import type { Questions } from "./questions";
import { textFilter } from "./secretFilter";
import { judge, rejection, resultForm } from "./submission";
import { type CallContext, onlyReads, Toolbox, type ToolResult } from "./tools/toolbox";
import { fateOfCutOffWrite, isWrite } from "./tools/writing";
import { SUBMIT, type Turn } from "./conversation/turn";
import { MAX_REPAIRS, verdictOn } from "./verdict";

type Capacity = Pick<CallContext, "maxBytes" | "seesImages">;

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
  const filtered = async (text: string) => (await textFilter(deps.world, deps.models))(text);

  if (conversation.turn?.nodeId !== nodeId)
    add({
      kind: "instructions",
      text: await filtered(ask.instructions),
      format: format && (await filtered(format)),
    });
  const turn = conversation.turn as Turn;
  const tools = submitTool ? [...toolbox.specs, submitTool] : toolbox.specs;
  const { sharedTools } = toolbox;
  const dialogue = new Dialogue({ ask, active, conversation, turn, tools, sharedTools, add }, services);

  function contextFor(capacity: Capacity, callId = ""): CallContext {
    const announce = async () => {
      add({ kind: "toolStarted", callId });
      await deps.sync();
      active.stop.throwIfAborted();
    };
    const notes: ResultNotes = {};
    const record = (event: AgentEvent) => {
      if (event.type === "command-ended" && event.files.length > 0) notes.changed = true;
      active.record(event);
    };
    const journal = { runId: deps.runId, record, sync: announce };
    return {
      ...capacity,
      deps,
      active,
      conversation,
      turn,
      questions,
      announce,
      notes,
      watched: (command, work) =>
        watchCommand(deps.world, journal, { nodeId, callId, command, signal: active.stop }, work),
      world: deps.world,
      stop: active.stop,
      saw: [],
      permit: (need) => transcript.confirm().then(() => permissions.require(active, need)),
    };
  }

  async function attachFiles(): Promise<void> {
    const capacity = await dialogue.capacity();
    for await (const entry of attachmentsOf(ask, capacity.attachedBytes, () => contextFor(capacity)))
      add(entry);
  }

  async function instructInNewFolders(): Promise<void> {
    const folders = conversation.folders.uninstructed;
    if (folders.length === 0) return;
    const entry = await folderInstructions(deps.world, folders, (await dialogue.capacity()).maxBytes);
    add({ ...entry, text: await filtered(entry.text) });
  }

  async function receive(call: ToolCall): Promise<ToolResult> {
    if (turn.accepted) return { text: "Ignored: a result has already been accepted." };
    if (turn.hasFailedCall) return { text: BESIDE_FAILURE, failed: true };
    if (turn.last?.kind === "toolResult") await instructInNewFolders();
    if (turn.hasUnseenInstructions) return { text: BESIDE_INSTRUCTIONS, failed: true };
    const judged = judge(call, ask.schema);
    const { violations } = judged;
    if (violations.length === 0) return { text: turn.pending.length > 1 ? ACCEPTED_SO_FAR : "Accepted." };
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
    const context = contextFor(await dialogue.capacity(), call.id);
    return active.clock.count(() => toolbox.run(call, context));
  }

  if (!turn.hasReply && (ask.files ?? ask.mentions)) await attachFiles();
  for (;;) {
    for (const call of [...turn.pending])
      add({ kind: "toolResult", callId: call.id, ...(await carryOut(call)) });
    transcript.throwIfDiscarded();
    const verdict = verdictOn(turn, ask);
    if (!verdict) {
      await instructInNewFolders();
      await dialogue.advance();
    } else if ("ok" in verdict) return verdict;
    else {
      add(verdict);
      if (verdict.nudge) active.record({ type: "node-nudged", nodeId });
    }
  }
}
