import { setTimeout as sleep } from "node:timers/promises";
import { backOffMs } from "../../models/rateLimiter";
import { BROKEN_CALL } from "../../agent/conversation/prompts";
import { clip, tokensIn } from "../../models/tokens";
import { inputOf } from "../../agent/toolInput";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { JsonObject } from "../../base/json";
import {
  ModelFault,
  type ModelMessage,
  type ModelPort,
  type ModelReply,
  type ModelRequest,
  type ToolCall,
  type ToolSpec,
} from "../../protocol/model";

/** Each is billed, and a model that has not got there by now is going in circles. */
export const MAX_REQUESTS = 16;
const DROPPED = "(Dropped to save room.)";
const USABLE_CONTEXT = 0.9;
/** Someone is watching the chat, so unlike a run it does not wait for ever. */
const MAX_WAITS = 6;

export interface AuthorTool {
  spec: ToolSpec;
  /** The message of whatever it throws goes to the model. */
  run(input: JsonObject): Promise<string>;
}

export interface Authoring {
  model: ModelPort;
  messages: ModelMessage[];
  tools: AuthorTool[];
  signal: AbortSignal;
  /** Asked after each round of tools, so that no request is spent on hearing "done". */
  isDone: () => boolean;
  onText: (text: string) => void;
  onWait: (ms: number) => void;
}

/** What one tool result, or one attached file, may take. */
export const shareOf = ({ maxInputTokens }: ModelPort) => Math.min(32_000, Math.floor(maxInputTokens / 3));

/** The editor would drop the oldest messages, which are the guide and the request. Old tool output goes instead. */
function makeRoom({ messages, tools }: ModelRequest, { name, maxInputTokens }: ModelPort): void {
  let excess = tokensIn([...messages, ...tools]) - maxInputTokens * USABLE_CONTEXT;
  const latestReply = messages.findLastIndex(({ role }) => role === "assistant");
  for (const [index, message] of messages.entries()) {
    if (excess <= 0 || index >= latestReply) break;
    if (message.role !== "tool") continue;
    messages[index] = { ...message, text: DROPPED };
    excess -= tokensIn([message]) - tokensIn([messages[index]]);
  }
  if (excess > 0)
    throw new Refusal(`This does not fit the context of ${name}. Pick a larger model, or attach less.`);
}

async function runTool(call: ToolCall, { tools, model, signal }: Authoring): Promise<string> {
  const tool = tools.find(({ spec }) => spec.name === call.name);
  if (!tool)
    return `There is no tool ${call.name}. You have ${tools.map(({ spec }) => spec.name).join(", ")}.`;
  const input = inputOf(call, "required" in tool.spec.inputSchema);
  if (!input) return BROKEN_CALL;
  const text = await tool.run(input).catch(messageOf);
  signal.throwIfAborted();
  return clip(text, Math.max(8192, shareOf(model)));
}

async function sendWithRetries(
  request: ModelRequest,
  { model, signal, onWait }: Authoring,
): Promise<ModelReply> {
  for (let waits = 1; ; waits++) {
    try {
      return await model.send(request, signal, () => {});
    } catch (error) {
      const isBusy =
        error instanceof ModelFault && (error.kind === "throttled" || error.kind === "overloaded");
      if (!isBusy || waits > MAX_WAITS) throw error;
      const ms = error.retryAfterMs ?? backOffMs(waits);
      onWait(ms);
      await sleep(ms, undefined, { signal });
    }
  }
}

/** Lets the model work until the job is done, it stops calling tools, or its requests are spent. */
export async function runAuthor(authoring: Authoring): Promise<"done" | "replied" | "silent" | "spent"> {
  const { model, messages } = authoring;
  const request = { messages, tools: authoring.tools.map(({ spec }) => spec) };
  for (let sent = 0; sent < MAX_REQUESTS; sent++) {
    makeRoom(request, model);
    const reply = await sendWithRetries(request, authoring).catch((error: unknown) => {
      if (!(error instanceof ModelFault) || error.kind !== "brokenToolJson") throw error;
      messages.push({ role: "user", text: BROKEN_CALL });
    });
    if (!reply) continue;
    const { text, toolCalls, thinking } = reply;
    if (text.trim()) authoring.onText(text);
    if (toolCalls.length === 0) return text.trim() ? "replied" : "silent";
    messages.push({ role: "assistant", text, toolCalls, thinking });
    for (const call of toolCalls)
      messages.push({ role: "tool", callId: call.id, text: await runTool(call, authoring) });
    if (authoring.isDone()) return "done";
  }
  return "spent";
}
