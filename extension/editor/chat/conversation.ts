import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type AuthorTool, runAuthor, shareOf } from "../../app/authoring/authorLoop";
import { type AuthorContext, lookingTools, readGuide } from "../../app/authoring/authorTools";
import { authorRole, repositoryBriefing, section } from "../../app/authoring/briefing";
import { messageOf } from "../../base/errors";
import { formatDuration } from "../../wording/words";
import { withoutIcons } from "../ui/plainText";
import { requireTrust } from "../workspaceGuards";
import { inert, type Turn } from "./turn";
import { worldIn } from "./workspace";

export function authorContextOf(
  { parts: { services }, signal, stream }: Turn,
  folder: vscode.WorkspaceFolder,
): AuthorContext {
  requireTrust();
  return {
    world: worldIn(services, folder),
    compile: services.compile,
    distDir: services.context.asAbsolutePath("dist"),
    signal,
    onProgress: (message, ...args) => stream.progress(withoutIcons(inert(t(message, ...args), 100))),
  };
}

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

interface AuthorTask {
  /** What the model is told, after the repository and before the request. */
  facts: string[];
  request: string;
  tools: AuthorTool[];
  isDone: () => boolean;
}

/** Puts an errand to the model that the user picked in the chat view. */
export async function converse(
  turn: Turn,
  author: AuthorContext,
  { facts, request, tools, isDone }: AuthorTask,
) {
  const { vendor, id } = turn.request.model;
  const model = await turn.parts.services.models.open(`${vendor}/${id}`);
  const share = shareOf(model);
  const role = authorRole(model);
  const [repository, attached] = await Promise.all([
    repositoryBriefing(author, model),
    Promise.all(turn.request.references.map(attachmentText)),
  ]);
  const briefing = [
    ...repository,
    ...section("earlier-in-this-chat", transcriptOf(turn), share / 2),
    ...facts,
    ...attached.flatMap((text) => section("attached", text, (2 * share) / attached.length)),
    ...section("request", request),
  ];
  return runAuthor({
    model,
    messages: [
      { role: "system", text: role.text },
      { role: "user", text: briefing.join("\n\n") },
    ],
    tools: [...tools, ...lookingTools(author, share), ...(role.isWhole ? [] : [readGuide])],
    signal: turn.signal,
    isDone,
    onWait: (ms) => author.onProgress("The model is busy. Trying again in {0}", formatDuration(ms)),
    // An image would be fetched, and its address could carry off what the model has read.
    onText: (text) => turn.say(text.replaceAll("![", "!\u200b[")),
  });
}
