import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { isJsonObject, type JsonObject, parseJson } from "../../base/json";
import { amountIn, chatUsageOf } from "../../models/chatUsage";
import { OpenRequests } from "../../models/openRequests";
import { priced } from "../../models/prices";
import type { ModelFaultKind, ModelInfo, ModelReply, ModelRequest, Price } from "../../protocol/model";
import { type DataPart, isDataPart, isThinkingPart } from "./editorApi";
import { faultOf } from "./faults";
import { chatMessages } from "./messages";

/** The editor prices models in credits. */
export const USD_PER_CREDIT = 0.01;
/** The model did the work, so it is paid for, though nothing usable came back. */
const BILLED_FAULTS = ["brokenToolJson", "outputLimit", "emptyReply", "filtered"];

const ADVICE: Partial<Record<ModelFaultKind, () => string>> = {
  quota: () => t("Resume when the quota is back, or with another model."),
  signIn: () =>
    t("Check that you are signed in, then resume and choose Allow if the editor asks about model access."),
  missingModel: () => t("Resume when it is back, or with another model."),
};

/** One for all runs and chats, since the editor's request ids are. */
const openRequests = new OpenRequests();

function usageOf({ data }: DataPart, price: Price | undefined): ModelReply["usage"] {
  const reported = parseJson(new TextDecoder().decode(data));
  const counts = chatUsageOf(reported);
  if (!counts || !isJsonObject(reported)) return undefined;
  const cachedTokens = counts.prompt_tokens_details.cached_tokens;
  const nanoCredits = isJsonObject(reported.copilot_usage)
    ? amountIn(reported.copilot_usage.total_nano_aiu)
    : undefined;
  const costUsd = nanoCredits === undefined ? undefined : (nanoCredits / 1e9) * USD_PER_CREDIT;
  const inputTokens = counts.prompt_tokens - cachedTokens;
  return priced({ inputTokens, cachedTokens, outputTokens: counts.completion_tokens, costUsd }, price);
}

export async function sendRequest(
  model: vscode.LanguageModelChat,
  { id, price }: ModelInfo,
  request: ModelRequest,
  token: vscode.CancellationToken,
  onActivity: (piece?: string) => void,
): Promise<ModelReply> {
  const { Auto, Required } = vscode.LanguageModelChatToolMode;
  const messages = chatMessages(request, id);
  // Copilot's `auto` picks a model by the last message's text, and may refuse one that has only tool results.
  if (model.id === "auto" && request.messages.at(-1)?.role === "tool")
    messages.push(vscode.LanguageModelChatMessage.User("Continue."));
  const options = {
    justification: t("The subagents of the workflow that you approved work through this model."),
    tools: request.tools,
    toolMode: request.toolRequired ? Required : Auto,
    // The editor lays this over the effort that is set in its model picker.
    ...(request.effort && { configuration: { reasoningEffort: request.effort } }),
  };
  const reply: ModelReply = { text: "", toolCalls: [] };
  const open = openRequests.open();
  const cancellation = token.onCancellationRequested(() => open.abandoned());
  let hasHeard = false;
  try {
    const { stream } = await model.sendRequest(messages, options, token);
    reply.isGenuine = open.started();
    for await (const part of stream) {
      if (token.isCancellationRequested) break;
      hasHeard = true;
      open.heard();
      if (part instanceof vscode.LanguageModelTextPart && part.value === "") continue;
      onActivity(part instanceof vscode.LanguageModelTextPart ? part.value : undefined);
      if (part instanceof vscode.LanguageModelTextPart) reply.text += part.value;
      else if (part instanceof vscode.LanguageModelToolCallPart)
        reply.toolCalls.push({ id: part.callId, name: part.name, json: JSON.stringify(part.input) });
      else if (isThinkingPart(part)) {
        const thought = { value: part.value, id: part.id, metadata: part.metadata };
        (reply.thinking ??= { model: id, parts: [] }).parts.push(thought as JsonObject);
      } else if (isDataPart(part) && part.mimeType === "usage") reply.usage = usageOf(part, price);
    }
    return reply;
  } catch (error) {
    const fault = faultOf(error);
    const advice = ADVICE[fault.kind]?.();
    if (advice) fault.message = `${fault.message.replace(/\.?\s*$/, ".")} ${advice}`;
    const billed = hasHeard || BILLED_FAULTS.includes(fault.kind);
    throw Object.assign(fault, { billed, advice, usage: reply.usage, isGenuine: reply.isGenuine });
  } finally {
    cancellation.dispose();
    open.ended();
  }
}
