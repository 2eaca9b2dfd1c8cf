// An address does not say what kind of chat-completions server is behind it, but its refusals do. Each is free.
import type { JsonObject } from "../../base/json";
import type { ModelRequest } from "../../protocol/model";
import type { LibraryModel } from "./knownModels";
import type { ProviderRefusal } from "./refusals";

/** Below this, a balance pays for no useful reply, and counts as spent. */
const LEAST_OUTPUT_TOKENS = 2048;
const UNKNOWN_FIELD =
  /unsupported|not (permitted|allowed|supported)|extra|unknown|unrecogni[sz]ed|unexpected/i;
const OUTPUT_LIMIT = /max_\w*tokens|in the (completion|output)|(completion|output) tokens/i;
const THINKING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

interface ChatMessage {
  role: string;
  tool_calls?: { id: string; extra_content?: JsonObject }[];
  [field: string]: unknown;
}

/** What one model's server has been found to need. */
export interface Quirks {
  needsResponses?: boolean;
  refusesUsageOption?: boolean;
  refusesCacheMarks?: boolean;
  refusesThinking?: boolean;
  needsThinkingField?: boolean;
  refusesOutputLimit?: boolean;
  outputLimitField?: "max_completion_tokens";
  affordableTokens?: number;
}

/** What to change before the request is sent again, if the refusal says. */
export function quirksIn({ body: refusal, kind }: ProviderRefusal, model: LibraryModel): Quirks {
  const affordable = Math.floor(Number(/can only afford (\d+)/.exec(refusal)?.[1]) / 2);
  if (affordable >= LEAST_OUTPUT_TOKENS) return { affordableTokens: affordable };
  if (/v1\/responses|responses api/i.test(refusal)) return { needsResponses: true };
  if (/stream_options|include_usage/.test(refusal)) return { refusesUsageOption: true };
  if (/cache_control/.test(refusal)) return { refusesCacheMarks: true };
  if (/use .?max_completion_tokens/i.test(refusal)) return { outputLimitField: "max_completion_tokens" };
  // A server may give a model that we know less room than its maker does.
  const isLimitGuessed = model.provider === "server" && model.maxTokens > 0;
  if (isLimitGuessed && ["badRequest", "contextLimit"].includes(kind) && OUTPUT_LIMIT.test(refusal))
    return { refusesOutputLimit: true };
  if (!/reasoning_(content|details)|\Wreasoning['"`\\]/.test(refusal)) return {};
  return UNKNOWN_FIELD.test(refusal) ? { refusesThinking: true } : { needsThinkingField: true };
}

export function withQuirks(model: LibraryModel, quirks: Quirks): LibraryModel {
  if (quirks.needsResponses) return { ...model, api: "openai-responses", compat: undefined };
  const compat = {
    ...model.compat,
    ...(quirks.refusesUsageOption && { supportsUsageInStreaming: false }),
    ...(quirks.refusesCacheMarks && { cacheControlFormat: undefined }),
    ...(quirks.outputLimitField && { maxTokensField: quirks.outputLimitField }),
  };
  return {
    ...model,
    compat,
    maxTokens: quirks.affordableTokens ?? (quirks.refusesOutputLimit ? 0 : model.maxTokens),
  };
}

/** Mends the assistant's messages in the body of a request, in the ways that the library does not. */
export function mendChatBody(body: unknown, { messages }: ModelRequest, quirks: Quirks): void {
  const replies = (body as { messages: ChatMessage[] }).messages.filter(({ role }) => role === "assistant");
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.toolCalls : []));
  const attachments = new Map(calls.map(({ id, attachment }) => [id, attachment]));
  // DeepSeek and Kimi want the field on every message once they think, our own "Submitted." included.
  const needsField = quirks.needsThinkingField || replies.some((reply) => reply.reasoning_content);
  for (const reply of replies) {
    if (needsField) reply.reasoning_content ??= "";
    if (quirks.refusesThinking) for (const field of THINKING_FIELDS) delete reply[field];
    for (const call of reply.tool_calls ?? []) call.extra_content = attachments.get(call.id);
  }
}
