import * as vscode from "vscode";
import { isJsonObject } from "../../base/json";
import type { ModelMessage, ToolCall } from "../../protocol/model";

type Part = vscode.LanguageModelChatMessage["content"][number];

/** The editor takes only an object, so a call that arrived broken goes back empty. */
function inputOf({ json }: ToolCall): object {
  try {
    const input: unknown = JSON.parse(json);
    return isJsonObject(input) ? input : {};
  } catch {
    return {};
  }
}

function partsOf(message: ModelMessage): Part[] {
  const text = new vscode.LanguageModelTextPart(message.text || "(empty)");
  if (message.role === "tool") return [new vscode.LanguageModelToolResultPart(message.callId, [text])];
  if (message.role !== "assistant" || message.toolCalls.length === 0) return [text];
  const calls = message.toolCalls.map(
    (call) => new vscode.LanguageModelToolCallPart(call.id, call.name, inputOf(call)),
  );
  return message.text ? [text, ...calls] : calls;
}

/** The system role is not stable API, so it goes as the user's. One reply's tool results share a message. */
export function chatMessages(messages: ModelMessage[]): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const turns: { role: ModelMessage["role"]; parts: Part[] }[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === "tool" && last?.role === "tool") last.parts.push(...partsOf(message));
    else turns.push({ role: message.role, parts: partsOf(message) });
  }
  return turns.map(
    ({ role, parts }) => new vscode.LanguageModelChatMessage(role === "assistant" ? Assistant : User, parts),
  );
}
