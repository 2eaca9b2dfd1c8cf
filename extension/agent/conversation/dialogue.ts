import type { Ask } from "../../protocol/ask";
import { WorkflowError } from "../../protocol/errors";
import {
  imagesOf,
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
import { BROKEN_CALL, EMPTY, rolePrompt, sharedPrompt, TOO_LONG } from "./prompts";
import { withImageData } from "./images";
import type { ProviderCache, Warming } from "./providerCache";
import { siteOf } from "../../protocol/events";
import type { Requester } from "../requests/requester";
import { BYTES_PER_TOKEN, tokensIn } from "../../models/tokens";
import type { AskTranscript } from "./transcript";
import { SUBMIT, type Turn } from "./turn";

const MAX_RESULT_BYTES = 64_000;
const MIN_RESULT_BYTES = 2000;
/** The share of the context window that one tool result may take. */
const RESULT_SHARE = 0.15;
/** The share that all of a task's files may take. It is the most that a compaction keeps. */
const ATTACHED_SHARE = 0.28;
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
  providerCache: ProviderCache;
}

interface Subject {
  ask: Ask;
  active: ActiveAsk;
  conversation: Conversation;
  turn: Turn;
  tools: ToolSpec[];
  /** How many of the first tools every subagent has. */
  sharedTools: number;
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
  #mayShowImages = true;
  #lastOverflow = "";

  constructor(
    private readonly subject: Subject,
    private readonly services: DialogueServices,
  ) {}

  /** What the model can take in: the bytes of one result and of all attachments, and whether images. */
  async capacity() {
    const { model } = await this.#model();
    const bytes = this.#window(model) * BYTES_PER_TOKEN;
    const maxBytes = Math.floor(Math.max(MIN_RESULT_BYTES, Math.min(MAX_RESULT_BYTES, bytes * RESULT_SHARE)));
    const attachedBytes = Math.floor(Math.max(maxBytes, bytes * ATTACHED_SHARE));
    return { maxBytes, attachedBytes, seesImages: this.#showsImages(model) };
  }

  /** Makes one request, for the next reply or for the summary that must come first. */
  async advance(): Promise<void> {
    const { ask, active, conversation, turn, tools, sharedTools, add } = this.subject;
    const { deps, providerCache } = this.services;
    active.stopWaiting.throwIfAborted();
    const { model, effort } = await this.#model();
    const shared = sharedPrompt(await deps.projectInstructions(), deps.settings().allowedCommands);
    const system = [shared, rolePrompt(ask.subagent.persona)].flatMap((text): ModelMessage[] =>
      text ? [{ role: "system", text }] : [],
    );
    const fixed = tokensIn([...system, ...tools]);
    const window = this.#window(model);
    if (this.#mayCompact && fixed + conversation.tokens > window * FULL) {
      const plan = planCompaction(conversation.messages, turn.task, window - fixed);
      if (plan) return this.#compact(model, plan);
      if (this.#overflows > 0) throw this.#tooLong(model);
    }

    const messages = await withImageData(conversation.messages, this.#showsImages(model) ? deps : undefined);
    const request: ModelRequest = { messages: [...system, ...messages], tools, sharedTools };
    const site = siteOf(ask.nodeId);
    const isOpening = messages.length === 1;
    if (isOpening) request.isOneOff = providerCache.isOneOff(site);
    else this.#noteFollowed();
    if (this.#maySetEffort) request.effort = effort;
    if (this.#mayForceTool && ask.schema && turn.last?.kind === "notice" && turn.last.nudge) {
      request.tools = tools.filter(({ name }) => name === SUBMIT);
      request.toolRequired = true;
    }
    const warming = await providerCache.admit(model, request, active.stopWaiting);
    const onReply = (whole: ModelReply) => {
      const { usage, toolCalls, isGenuine, ...reply } = whole;
      warming?.ended(whole);
      if (isOpening) providerCache.count((conversation.openedAt = site), "answered");
      if (toolCalls.some(({ name }) => name !== SUBMIT)) this.#noteFollowed();
      const counted = usage ? usage.inputTokens + usage.cachedTokens : 0;
      conversation.density = Math.max(1, counted / (fixed + conversation.tokens));
      [this.#overflows, this.#mayCompact] = [0, true];
      add({ kind: "reply", ...reply, toolCalls: conversation.withUniqueIds(toolCalls) }, isGenuine);
    };
    await this.#send(model, request, onReply, warming);
  }

  #noteFollowed(): void {
    const { conversation } = this.subject;
    if (conversation.openedAt) this.services.providerCache.count(conversation.openedAt, "followed");
    conversation.openedAt = undefined;
  }

  #showsImages({ seesImages = false }: ModelPort): boolean {
    return seesImages && this.#mayShowImages;
  }

  #compact(model: ModelPort, { request, kept, summaryFrom }: CompactionPlan): Promise<void> {
    return this.#send(model, request, ({ text, isGenuine }) => {
      this.#mayCompact = false;
      this.subject.add({ kind: "compaction", text: summaryFrom(text), kept }, isGenuine);
    });
  }

  async #send(
    model: ModelPort,
    request: ModelRequest,
    onReply: (reply: ModelReply) => void,
    warming?: Warming,
  ) {
    const { active, add } = this.subject;
    try {
      await this.services.requester.send({ active, model, request, onHeard: warming?.heard, onReply });
    } catch (error) {
      // At once: whether a refusal is this ask's own shows only in how the others fare.
      warming?.ended();
      if (!(error instanceof ModelFault)) throw error;
      const notice = NOTICES[error.kind];
      if (notice) add({ kind: "notice", text: notice });
      else if (error.kind === "contextLimit") this.#shrinkWindow(model, request, error);
      else if (error.kind !== "badRequest") throw error;
      else if (request.messages.flatMap(imagesOf).length > 0) this.#mayShowImages = false;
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
