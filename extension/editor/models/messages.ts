import * as vscode from "vscode";
import { isJsonObject, parseJson } from "../../base/json";
import { imagesOf, type ModelMessage, type ModelRequest, type ToolCall } from "../../protocol/model";
import { LanguageModelDataPart, LanguageModelThinkingPart, type ThinkingPart } from "./editorApi";

type Part = vscode.LanguageModelChatMessage["content"][number];

/** The editor takes only an object, so a call that arrived broken goes back empty. */
function callPart({ id, name, json }: ToolCall): Part {
  const input = parseJson(json);
  return new vscode.LanguageModelToolCallPart(id, name, isJsonObject(input) ? input : {});
}

function thinkingPart(stored: object): object[] {
  const { value, id, metadata } = stored as ThinkingPart;
  return LanguageModelThinkingPart ? [new LanguageModelThinkingPart(value, id, metadata)] : [];
}

function partsOf(message: ModelMessage, modelId: string): Part[] {
  const text = new vscode.LanguageModelTextPart(message.text || "(empty)");
  const images = imagesOf(message).flatMap(({ base64, mimeType }) =>
    base64 && LanguageModelDataPart ? new LanguageModelDataPart(Buffer.from(base64, "base64"), mimeType) : [],
  ) as object[] as Part[];
  if (message.role === "tool")
    return [new vscode.LanguageModelToolResultPart(message.callId, [text, ...images])];
  if (message.role !== "assistant") return [text, ...images];
  const { thinking, toolCalls } = message;
  return [
    ...((thinking?.model === modelId ? thinking.parts.flatMap(thinkingPart) : []) as Part[]),
    ...(message.text || toolCalls.length === 0 ? [text] : []),
    ...toolCalls.map(callPart),
  ];
}

/** The system role is not stable API, so it goes as the user's. One reply's tool results share a message. */
export function chatMessages(
  { messages, isOneOff }: ModelRequest,
  modelId: string,
): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const turns: { role: ModelMessage["role"]; parts: Part[] }[] = [];
  for (const message of messages) {
    const [last, parts] = [turns.at(-1), partsOf(message, modelId)];
    if (message.role === "tool" && last?.role === "tool") last.parts.push(...parts);
    else turns.push({ role: message.role, parts });
  }
  // With the user's own key, Claude caches only up to a mark: here, what subagents share, and all so far.
  if (modelId.startsWith("anthropic/") && LanguageModelDataPart) {
    const mark = new LanguageModelDataPart(
      new TextEncoder().encode("ephemeral"),
      "cache_control",
    ) as object as Part;
    for (const turn of turns)
      if (turn.role === "system" || (turn === turns.at(-1) && !isOneOff)) turn.parts.push(mark);
  }
  return turns.map(
    ({ role, parts }) => new vscode.LanguageModelChatMessage(role === "assistant" ? Assistant : User, parts),
  );
}
