import type { Ask } from "../../protocol/ask";
import { WorkflowError } from "../../protocol/errors";
import {
  ModelFault,
  type ModelMessage,
  type ModelPort,
  type ModelReply,
  type ModelRequest,
  type ToolSpec,
} from "../../protocol/model";
import { type CompactionPlan, FULL, planCompaction } from "./compaction";
import type { Conversation } from "./conversation";
import { type ActiveAsk, Halt } from "../activeAsk";
import { chooseModel } from "../../protocol/modelIds";
import type { AgentDeps } from "../ports";
import { BROKEN_CALL, EMPTY, systemPrompt, TOO_LONG } from "./prompts";
import type { Requester } from "../requests/requester";
import { BYTES_PER_TOKEN, tokensIn } from "../../models/tokens";
import type { AskTranscript } from "./transcript";
import { SUBMIT, type Turn } from "./turn";

const MAX_RESULT_BYTES = 64_000;
const MIN_RESULT_BYTES = 2000;
/** The share of the context window that one tool result may take. */
const RESULT_SHARE = 0.15;
const MAX_OVERFLOWS = 6;
const NOTICES: Record<string, string> = {
  brokenToolJson: BROKEN_CALL,
  outputLimit: TOO_LONG,
  emptyReply: EMPTY,
};

export interface DialogueServices {
  deps: AgentDeps;
  requester: Requester;
  openModel: (id: string) => Promise<ModelPort>;
  projectInstructions: () => Promise<string>;
}

interface Subject {
  ask: Ask;
  active: ActiveAsk;
  conversation: Conversation;
  turn: Turn;
  tools: ToolSpec[];
  add: AskTranscript["add"];
}

/** An ask's side of the talk with its model: what each request holds, and what to do when one fails. */
export class Dialogue {
  /** Refusals for length since the last reply. */
  #overflows = 0;
  #mayCompact = true;
  /** Each goes off once the provider has refused a request that used it. */
  #mayForceTool = true;
  #maySetEffort = true;
  #lastOverflow = "";

  constructor(
    private readonly subject: Subject,
    private readonly services: DialogueServices,
  ) {}

  async maxResultBytes(): Promise<number> {
    const bytes = this.#window((await this.#model()).model) * RESULT_SHARE * BYTES_PER_TOKEN;
    return Math.floor(Math.max(MIN_RESULT_BYTES, Math.min(MAX_RESULT_BYTES, bytes)));
  }

  /** Makes one request, for the next reply or for the summary that must come first. */
  async advance(): Promise<void> {
    const { ask, active, conversation, turn, tools, add } = this.subject;
    active.stopWaiting.throwIfAborted();
    const { model, effort } = await this.#model();
    const text = systemPrompt(await this.services.projectInstructions(), ask.subagent.persona);
    const system: ModelMessage = { role: "system", text };
    const fixed = tokensIn([system, ...tools]);
    const window = this.#window(model);
    if (this.#mayCompact && fixed + conversation.tokens > window * FULL) {
      const plan = planCompaction(conversation.messages, turn.task, window - fixed);
      if (plan) return this.#compact(model, plan);
      if (this.#overflows > 0) throw this.#tooLong(model);
    }

    const request: ModelRequest = { messages: [system, ...conversation.messages], tools };
    if (this.#maySetEffort) request.effort = effort;
    if (this.#mayForceTool && ask.schema && turn.last?.kind === "notice" && turn.last.nudge) {
      request.tools = tools.filter(({ name }) => name === SUBMIT);
      request.toolRequired = true;
    }
    await this.#send(model, request, ({ usage, toolCalls, isGenuine, ...reply }) => {
      const counted = usage ? usage.inputTokens + usage.cachedTokens : 0;
      conversation.density = Math.max(1, counted / (fixed + conversation.tokens));
      [this.#overflows, this.#mayCompact] = [0, true];
      add({ kind: "reply", ...reply, toolCalls: conversation.withUniqueIds(toolCalls) }, isGenuine);
    });
  }

  #compact(model: ModelPort, { request, kept, summaryFrom }: CompactionPlan): Promise<void> {
    return this.#send(model, request, ({ text, isGenuine }) => {
      this.#mayCompact = false;
      this.subject.add({ kind: "compaction", text: summaryFrom(text), kept }, isGenuine);
    });
  }

  async #send(model: ModelPort, request: ModelRequest, onReply: (reply: ModelReply) => void) {
    const { active, add } = this.subject;
    try {
      await this.services.requester.send({ active, model, request, onReply });
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      const notice = NOTICES[error.kind];
      if (notice) add({ kind: "notice", text: notice });
      else if (error.kind === "contextLimit") this.#shrinkWindow(model, request, error);
      else if (error.kind !== "badRequest") throw error;
      else if (request.toolRequired) this.#mayForceTool = false;
      else if (request.effort) this.#maySetEffort = false;
      else {
        await this.services.requester.healthOf(model).holdRefusal(active, error);
        throw error;
      }
    }
  }

  #shrinkWindow(model: ModelPort, { messages, tools }: ModelRequest, { message }: ModelFault): void {
    this.#lastOverflow = message;
    if (++this.#overflows > MAX_OVERFLOWS) throw this.#tooLong(model);
    // All that the refusal shows is that the real window is smaller than this request.
    this.subject.conversation.window =
      Math.min(this.#window(model), tokensIn([...messages, ...tools])) * 0.75;
    this.#mayCompact = true;
  }

  async #model() {
    const chosen = chooseModel(this.subject.ask.subagent.persona.model, this.services.deps.settings());
    if (!chosen) throw new Halt("provider", "This run has no model for its subagents. Resume it with one.");
    return { model: await this.services.openModel(chosen.id), effort: chosen.effort };
  }

  /** In tokens as we estimate them. */
  #window({ maxInputTokens }: ModelPort): number {
    const { window, density } = this.subject.conversation;
    return Math.min(window, maxInputTokens / density);
  }

  #tooLong({ name }: ModelPort): WorkflowError {
    const { conversation } = this.subject;
    conversation.window = Infinity;
    return new WorkflowError(
      "ContextLimit",
      `This ask does not fit the context of ${name}, even with earlier work condensed. Shorten its instructions: give paths in place of contents.\n${this.#lastOverflow}`,
    );
  }
}
