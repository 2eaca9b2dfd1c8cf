import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import { ModelFault } from "../../protocol/model";
import { plainWords } from "../../wording/refusals";
import { oneLine } from "../../wording/text";
import { withoutLinks } from "../ui/plainText";
import { amend, author, fill } from "./authoring";
import { faultWords } from "./faultWords";
import { signalOf } from "../adapters/cancellation";
import type { EditorServices } from "../services";
import { expert, resume, review, run, save, status, stop } from "./slashCommands";
import { inert, Turn } from "./turn";

const COMMANDS: Record<string, (turn: Turn) => Promise<void>> = {
  run,
  status,
  resume,
  stop,
  save,
  amend,
  fill,
  expert,
  review,
};

export async function respond(
  services: EditorServices,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const turn = new Turn(services, request, history, stream, signalOf(token));
  const result: vscode.ChatResult = { metadata: { workflow: turn.memory } };
  try {
    await (COMMANDS[request.command ?? ""] ?? author)(turn);
  } catch (error) {
    if (turn.signal.aborted) return result;
    if (error instanceof Refusal)
      turn.say(
        plainWords(error)
          .split("\n")
          .map((line) => inert(line, 600))
          .join("  \n"),
      );
    else {
      const words = error instanceof ModelFault ? faultWords(error) : oneLine(messageOf(error), 1000);
      result.errorDetails = { message: withoutLinks(words) };
    }
    if (!(error instanceof Refusal || error instanceof ModelFault)) services.log.error(error as Error);
  }
  return result;
}
