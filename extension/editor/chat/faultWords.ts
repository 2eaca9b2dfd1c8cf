import { t } from "@vscode/l10n";
import { isJsonObject, parseJson } from "../../base/json";
import type { ModelFault, ModelFaultKind } from "../../protocol/model";
import { oneLine } from "../../wording/text";

function whatToDo(kind: ModelFaultKind): string {
  switch (kind) {
    case "quota":
      return t("The model's quota is used up. Pick another model, or ask again when it is back.");
    case "signIn":
      return t(
        "The model may not be used. Check that you are signed in and have allowed it, then ask again.",
      );
    case "missingModel":
      return t("That model is not available. Pick another, and ask again.");
    case "throttled":
    case "overloaded":
    case "network":
      return t("The model is busy or cannot be reached. Ask again in a while, or pick another model.");
    case "contextLimit":
    case "outputLimit":
      return t("That is too much for this model. Ask for less, or pick a larger model.");
    case "emptyReply":
      return t("The model's reply was empty, and nothing was changed. Ask again, or pick another model.");
    default:
      return t("The model turned the request down. Put it in other words, or pick another model.");
  }
}

/** A provider's error often ends in its JSON reply, of which only the message is for people. */
function withoutJson(message: string): string {
  return message.replace(/\{.*\}/s, (json) => {
    const body = parseJson(json);
    const error = isJsonObject(body) && (isJsonObject(body.error) ? body.error : body);
    return error && typeof error.message === "string" ? error.message : json;
  });
}

/** A fault's own advice is about resuming a run, and a chat has none. */
export function faultWords({ kind, message, advice = "" }: ModelFault): string {
  return t("{0} ({1})", whatToDo(kind), oneLine(withoutJson(message.replace(advice, "")), 400));
}
