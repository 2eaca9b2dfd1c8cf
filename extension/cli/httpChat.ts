import type {
  ChatCompletionChunk,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionReasoningEffort,
} from "openai/resources/chat/completions";
import type { JsonObject } from "../protocol/json";
import {
  ModelFault,
  type ModelMessage,
  type ModelReply,
  type ModelRequest,
  type ToolCall,
} from "../protocol/model";

// Fields outside the protocol. DeepSeek and Gemini send them, and refuse a tool round that lacks them.
type Delta = ChatCompletionChunk.Choice.Delta & { reasoning_content?: string | null };
type CallDelta = ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: JsonObject };

export function requestBody(model: string, request: ModelRequest): ChatCompletionCreateParamsStreaming {
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: "function" as const,
    function: { name, description, parameters: inputSchema },
  }));
  return {
    model,
    messages: request.messages.map(wireMessage),
    tools: tools.length > 0 ? tools : undefined,
    tool_choice: request.toolRequired ? "required" : undefined,
    reasoning_effort: request.effort as ChatCompletionReasoningEffort | undefined,
    stream: true,
    stream_options: { include_usage: true },
  };
}

function wireMessage(message: ModelMessage): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant" || message.toolCalls.length === 0)
    return { role: message.role, content: message.text };
  return {
    role: "assistant",
    content: message.text.trim() ? message.text : null,
    tool_calls: message.toolCalls.map(({ id, name, json, attachment }) => ({
      id,
      type: "function",
      function: { name, arguments: json },
      extra_content: attachment,
    })),
    ...(message.reasoning && { reasoning_content: message.reasoning }),
  };
}

export async function readReply(
  chunks: AsyncIterable<ChatCompletionChunk>,
  contentType: string | null,
  onActivity: () => void,
): Promise<ModelReply> {
  const reply: ModelReply = { text: "", toolCalls: [] };
  const calls = new Map<number, ToolCall>();
  let [reasoning, finish, heard] = ["", "", false];
  for await (const { choices, usage } of chunks) {
    heard = true;
    onActivity();
    const delta: Delta | undefined = choices?.[0]?.delta;
    reply.text += delta?.content ?? delta?.refusal ?? "";
    reasoning += delta?.reasoning_content ?? "";
    for (const piece of (delta?.tool_calls ?? []) as CallDelta[]) {
      let call = calls.get(piece.index);
      // Some servers give every call the same index, and tell them apart by id alone.
      if (!call || (piece.id && piece.id !== call.id && piece.function?.name)) {
        call = { id: piece.id ?? "", name: "", json: "" };
        calls.set(piece.index, call);
        reply.toolCalls.push(call);
      }
      call.name ||= piece.function?.name ?? "";
      call.json += piece.function?.arguments ?? "";
      if (piece.extra_content) call.attachment = piece.extra_content;
    }
    finish = choices?.[0]?.finish_reason ?? finish;
    if (usage?.prompt_tokens)
      reply.usage = { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens || 0 };
  }

  if (!heard && !contentType?.includes("event-stream")) {
    const advice = "Check OPENAI_BASE_URL, which usually ends in /v1.";
    throw new ModelFault(
      "missingModel",
      `The server sent ${contentType ?? "something"} in place of a chat stream. ${advice}`,
    );
  }
  if (finish === "content_filter")
    throw new ModelFault("filtered", "The provider's content filter stopped the reply.");
  if (!finish || finish === "error") throw new ModelFault("network", "The reply broke off before its end.");
  if (reasoning && reply.toolCalls.length > 0) reply.reasoning = reasoning;
  if (finish === "length") reply.truncated = true;
  return reply;
}
