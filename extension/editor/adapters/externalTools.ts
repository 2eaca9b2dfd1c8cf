import * as vscode from "vscode";
import type { JsonObject } from "../../base/json";
import { type ExternalTools, isForSubagents } from "../../protocol/model";
import { isDataPart, lm } from "../models/editorApi";
import { cancellable } from "./cancellation";

function textOf(part: unknown): string {
  if (part instanceof vscode.LanguageModelTextPart) return part.value;
  if (part instanceof vscode.LanguageModelPromptTsxPart) return JSON.stringify(part.value);
  if (!isDataPart(part)) return "";
  return /^text\/|json$/.test(part.mimeType)
    ? new TextDecoder().decode(part.data)
    : `[${part.mimeType} content, which cannot be shown]`;
}

export const externalTools: ExternalTools = {
  list: () =>
    (lm?.tools ?? [])
      .filter(({ name }) => isForSubagents(name))
      .map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema: (inputSchema ?? {}) as JsonObject,
      })),

  async invoke(name, input, signal) {
    // A chat turn's invocation token dies with the turn, and a run outlives it.
    const options = { input, toolInvocationToken: undefined };
    const { content } = await cancellable(signal, (token) => vscode.lm.invokeTool(name, options, token));
    return content.map(textOf).join("\n");
  },
};
