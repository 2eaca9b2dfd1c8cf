import * as vscode from "vscode";
import type { Chat } from "../../app/authoring/author";
import { messageOf } from "../../base/errors";
import { scriptFiles } from "../adapters/scriptFiles";
import { withoutIcons } from "../ui/plainText";
import { inert, type Turn, withoutImages } from "./turn";

async function attachmentText({ value, modelDescription }: vscode.ChatPromptReference): Promise<string> {
  if (typeof value === "string") return value;
  const { uri, range } = value instanceof vscode.Location ? value : { uri: value, range: undefined };
  if (!(uri instanceof vscode.Uri)) return modelDescription ?? "";
  const name = vscode.workspace.asRelativePath(uri, false);
  const lines = range ? `, lines ${range.start.line + 1} to ${range.end.line + 1}` : "";
  // A folder or a binary file is known by its path alone.
  const text = await vscode.workspace.openTextDocument(uri).then(
    (document) => document.getText(range),
    (error) => `(Not read: ${messageOf(error)})`,
  );
  return `${name}${lines}\n${text}`;
}

function transcriptOf({ history }: Turn): string {
  const lines = history.map((turn) => {
    if (turn instanceof vscode.ChatRequestTurn)
      return `User: ${turn.command ? `/${turn.command} ` : ""}${turn.prompt}`;
    const texts = turn.response.map((part) =>
      part instanceof vscode.ChatResponseMarkdownPart ? part.value.value : "",
    );
    return `You: ${texts.join("").trim()}`;
  });
  return lines.join("\n");
}

/** This turn, with the model that the user picked in the chat view. */
export async function chatOf(turn: Turn): Promise<Chat> {
  const { model, references } = turn.request;
  return {
    model: `${model.vendor}/${model.id}`,
    files: scriptFiles,
    transcript: transcriptOf(turn),
    attachments: await Promise.all(references.map(attachmentText)),
    signal: turn.signal,
    onProgress: (message) => turn.stream.progress(withoutIcons(inert(message, 100))),
    onText: (text) => turn.say(withoutImages(text)),
  };
}
