import type { TranscriptEntry } from "../../protocol/agentEvents";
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
import type { ActiveAsk } from "../activeAsk";
import { chooseModel } from "../modelChoice";
import type { AgentDeps } from "../ports";
import { BROKEN_CALL, EMPTY, systemPrompt, TOO_LONG } from "./prompts";
import type { Requester } from "../requests/requester";
import { BYTES_PER_TOKEN, tokensIn } from "../../models/tokens";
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
  add: (entry: TranscriptEntry) => void;
}

/** An ask's side of the talk with its model: what each request holds, and what to do when one fails. */
export class Dialogue {
  /** Refusals for length since the last reply. */
  #overflows = 0;
  #mayCompact = true;
  /** Off once the provider has refused a request that forced a tool or set an effort. */
  #extras = true;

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
    if (this.#extras) request.effort = effort;
    if (this.#extras && ask.schema && turn.last?.kind === "notice" && turn.last.nudge) {
      request.tools = tools.filter(({ name }) => name === SUBMIT);
      request.toolRequired = true;
    }
    await this.#send(model, request, ({ usage, toolCalls, ...reply }) => {
      conversation.density = Math.max(1, (usage?.inputTokens ?? 0) / (fixed + conversation.tokens));
      [this.#overflows, this.#mayCompact] = [0, true];
      add({ kind: "reply", ...reply, toolCalls: conversation.withUniqueIds(toolCalls) });
    });
  }

  #compact(model: ModelPort, { request, kept, summaryFrom }: CompactionPlan): Promise<void> {
    return this.#send(model, request, ({ text }) => {
      this.#mayCompact = false;
      this.subject.add({ kind: "compaction", text: summaryFrom(text), kept });
    });
  }

  async #send(model: ModelPort, request: ModelRequest, onReply: (reply: ModelReply) => void) {
    const { active, conversation, add } = this.subject;
    try {
      await this.services.requester.send({ active, model, request, onReply });
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      const notice = NOTICES[error.kind];
      if (notice) add({ kind: "notice", text: notice });
      else if (error.kind === "badRequest" && (request.toolRequired || request.effort)) this.#extras = false;
      else if (error.kind !== "contextLimit") throw error;
      else if (++this.#overflows > MAX_OVERFLOWS) throw this.#tooLong(model);
      else {
        // All that the refusal shows is that the real window is smaller than this request.
        conversation.window =
          Math.min(this.#window(model), tokensIn([...request.messages, ...request.tools])) * 0.75;
        this.#mayCompact = true;
      }
    }
  }

  async #model() {
    const { id, effort } = chooseModel(this.subject.ask.subagent.persona, this.services.deps.settings());
    return { model: await this.services.openModel(id), effort };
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
      `This ask does not fit the context of ${name}, even with earlier work condensed. Shorten its instructions: give paths in place of contents.`,
    );
  }
}
