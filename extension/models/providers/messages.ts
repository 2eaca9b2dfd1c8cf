// Our conversation in the library's form, and its replies in ours.
import type { AssistantMessage, Message, TranscriptContext } from "@earendil-works/pi-ai";
import { isJsonObject, type JsonObject, parseJson } from "../../base/json";
import {
  type AssistantTurn,
  imagesOf,
  type ModelRequest,
  type Thinking,
  type ToolCall,
} from "../../protocol/model";
import { CHAT_COMPLETIONS, type LibraryModel } from "./knownModels";
import { normalizeContext } from "./providerLibrary";

type Block = AssistantMessage["content"][number];

/** A server with no parser for its model's thinking leaves it in the text. */
const THINKING_IN_TEXT = /^\s*<think>[^]*?<\/think>\s*/;
const CUT_THINKING_IN_TEXT = /^\s*<think>[^]*?(<\/think>\s*|$)/;
const NO_USAGE = {
  ...{ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 },
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

const authorOf = ({ api, id }: LibraryModel) => `${api} ${id}`;

export function contextOf({ messages, tools }: ModelRequest, model: LibraryModel): TranscriptContext {
  const toolNames = new Map<string, string>();
  const converted = messages.flatMap((message): Message | [] => {
    const images = imagesOf(message).flatMap(({ base64: data, mimeType }) =>
      data ? { type: "image" as const, data, mimeType } : [],
    );
    const content = [{ type: "text" as const, text: message.text }, ...images];
    if (message.role === "tool") {
      const { callId: toolCallId } = message;
      const toolName = toolNames.get(toolCallId) ?? "";
      return {
        role: "toolResult",
        toolCallId,
        toolName,
        content,
        isError: false,
        timestamp: 0,
      };
    }
    if (message.role === "user")
      return { role: "user", content: images.length > 0 ? content : message.text, timestamp: 0 };
    if (message.role !== "assistant") return [];
    for (const { id, name } of message.toolCalls) toolNames.set(id, name);
    return assistantMessage(message, model);
  });
  return normalizeContext({
    systemPrompt: messages.flatMap(({ role, text }) => (role === "system" ? text : [])).join("\n\n"),
    messages: converted,
    tools: tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      parameters: inputSchema,
    })),
  });
}

function assistantMessage(turn: AssistantTurn, model: LibraryModel): AssistantMessage {
  const { thinking, reasoning } = turn;
  const stored = reasoning &&
    model.api === CHAT_COMPLETIONS && [
      { type: "thinking", thinking: reasoning, thinkingSignature: "reasoning_content" },
    ];
  const parts = thinking?.model === authorOf(model) ? thinking.parts : stored || undefined;
  return {
    role: "assistant",
    content: blocksOf(turn, parts ?? []),
    api: model.api,
    provider: model.provider,
    // The library fits the call ids of another model's reply to this provider's rules.
    model: parts ? model.id : "",
    providerThinkingLevel: parts && thinking?.effort,
    usage: NO_USAGE,
    stopReason: "stop",
    timestamp: 0,
  };
}

/** Puts the text and the calls back among the thinking, in the order in which they came. */
function blocksOf({ text, toolCalls }: AssistantTurn, parts: JsonObject[]): Block[] {
  const calls = [...toolCalls];
  const callBlock = ({ id, name, json }: ToolCall) => {
    const input = parseJson(json);
    return { type: "toolCall", id, name, arguments: isJsonObject(input) ? input : {} };
  };
  const lastText = parts.findLastIndex(({ type }) => type === "text");
  let offset = 0;
  const blocks = parts.flatMap(({ length, ...part }, index): object => {
    if (part.type === "toolCall") return calls.length > 0 ? { ...part, ...callBlock(calls.shift()!) } : [];
    if (part.type !== "text") return part;
    return { ...part, text: text.slice(offset, index === lastText ? undefined : (offset += Number(length))) };
  });
  const unplacedText = lastText < 0 && text ? [{ type: "text", text }] : [];
  return [...blocks, ...unplacedText, ...calls.map(callBlock)] as Block[];
}

/** `rawArguments` has each call's arguments as they were sent, by the index of its block. */
export function turnOf(
  message: AssistantMessage,
  rawArguments: Map<number, string>,
  model: LibraryModel,
): AssistantTurn {
  const toolCalls = message.content.flatMap((block, index) => {
    if (block.type !== "toolCall") return [];
    const raw = rawArguments.get(index) ?? "";
    // The library completes arguments that were cut off, which would write half a file.
    const isDoubtful = block.argumentsError !== undefined || message.stopReason === "length";
    const json =
      parseJson(raw) !== undefined ? raw : isDoubtful ? raw || "{" : JSON.stringify(block.arguments);
    return { id: block.id, name: block.name, json };
  });
  const text = message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  const thought = message.stopReason === "length" ? CUT_THINKING_IN_TEXT : THINKING_IN_TEXT;
  return {
    text: model.api === CHAT_COMPLETIONS ? text.replace(thought, "") : text,
    toolCalls,
    thinking: thinkingOf(message, model),
  };
}

function thinkingOf(
  { content, providerThinkingLevel }: AssistantMessage,
  model: LibraryModel,
): Thinking | undefined {
  const parts = content.map((block) => {
    if (block.type === "text")
      return { type: block.type, length: block.text.length, textSignature: block.textSignature };
    return block.type === "toolCall" ? { type: block.type, thoughtSignature: block.thoughtSignature } : block;
  });
  const isPlain = model.api === CHAT_COMPLETIONS && !content.some(({ type }) => type === "thinking");
  return isPlain
    ? undefined
    : { model: authorOf(model), parts: parts as object[] as JsonObject[], effort: providerThinkingLevel };
}
