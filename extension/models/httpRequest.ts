import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionReasoningEffort,
} from "openai/resources/chat/completions";
import type { ModelMessage, ModelRequest } from "../protocol/model";

export function requestBody(
  model: string,
  request: ModelRequest,
  asksForUsage: boolean,
): ChatCompletionCreateParamsStreaming {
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
    stream_options: asksForUsage ? { include_usage: true } : undefined,
  };
}

function wireMessage(message: ModelMessage): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant" || message.toolCalls.length === 0)
    return { role: message.role, content: message.text };
  // DeepSeek and Gemini refuse a tool round without the extra fields that they sent with it.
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
