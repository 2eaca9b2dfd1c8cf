import * as vscode from "vscode";
import type { ModelFaultKind, ModelReply, ModelRequest } from "../../protocol/model";
import { faultOf } from "./faults";
import { chatMessages } from "./messages";

const JUSTIFICATION = vscode.l10n.t(
  "The subagents of the workflow that you approved work through this model.",
);

const ADVICE: Partial<Record<ModelFaultKind, string>> = {
  quota: vscode.l10n.t("Resume when the quota is back, or with another model."),
  signIn: vscode.l10n.t(
    "Check that you are signed in, then resume and choose Allow if the editor asks about model access.",
  ),
  missingModel: vscode.l10n.t("Resume with another model."),
};

function usageOf({ data }: vscode.LanguageModelDataPart): ModelReply["usage"] {
  try {
    const { prompt_tokens: inputTokens, completion_tokens: outputTokens } = JSON.parse(
      new TextDecoder().decode(data),
    ) as Record<string, unknown>;
    return typeof inputTokens === "number" && typeof outputTokens === "number"
      ? { inputTokens, outputTokens }
      : undefined;
  } catch {
    // The reply is paid for: estimate its usage rather than lose it.
    return undefined;
  }
}

export async function sendRequest(
  model: vscode.LanguageModelChat,
  request: ModelRequest,
  token: vscode.CancellationToken,
  onActivity: () => void,
): Promise<ModelReply> {
  const { Auto, Required } = vscode.LanguageModelChatToolMode;
  const messages = chatMessages(request.messages);
  // Copilot's `auto` picks a model by the last message's text, and may refuse one that has only tool results.
  if (model.id === "auto" && request.messages.at(-1)?.role === "tool")
    messages.push(vscode.LanguageModelChatMessage.User("Continue."));
  const options = {
    justification: JUSTIFICATION,
    tools: request.tools,
    toolMode: request.toolRequired ? Required : Auto,
  };
  const reply: ModelReply = { text: "", toolCalls: [] };
  try {
    const { stream } = await model.sendRequest(messages, options, token);
    for await (const part of stream) {
      if (token.isCancellationRequested) break;
      onActivity();
      if (part instanceof vscode.LanguageModelTextPart) reply.text += part.value;
      else if (part instanceof vscode.LanguageModelToolCallPart)
        reply.toolCalls.push({ id: part.callId, name: part.name, json: JSON.stringify(part.input) });
      else if (part instanceof vscode.LanguageModelDataPart && part.mimeType === "usage")
        reply.usage = usageOf(part);
    }
  } catch (error) {
    const fault = faultOf(error);
    const advice = ADVICE[fault.kind];
    if (advice) fault.message = `${fault.message.replace(/\.?\s*$/, ".")} ${advice}`;
    throw fault;
  }
  return reply;
}
