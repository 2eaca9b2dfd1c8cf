// The parts of the editor's model API that an editor may lack: forks leave out chat, and some parts are new.
import * as vscode from "vscode";

export interface DataPart {
  data: Uint8Array;
  mimeType: string;
}

export interface ThinkingPart {
  value: string | string[];
  id?: string;
  metadata?: object;
}

interface OptionalApi {
  lm?: Partial<typeof vscode.lm>;
  chat?: Partial<typeof vscode.chat>;
  LanguageModelDataPart?: new (data: Uint8Array, mimeType: string) => DataPart;
  LanguageModelThinkingPart?: new (
    value: ThinkingPart["value"],
    id?: string,
    metadata?: object,
  ) => ThinkingPart;
}

export const { lm, chat, LanguageModelDataPart, LanguageModelThinkingPart } = vscode as OptionalApi;

export function isDataPart(part: unknown): part is DataPart {
  return LanguageModelDataPart !== undefined && part instanceof LanguageModelDataPart;
}

export function isThinkingPart(part: unknown): part is ThinkingPart {
  return LanguageModelThinkingPart !== undefined && part instanceof LanguageModelThinkingPart;
}
