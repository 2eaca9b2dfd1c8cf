import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { amountIn } from "../../models/chatUsage";
import { kindByWords, type Signs } from "../../models/faults";
import { ModelFault, type ModelFaultKind } from "../../protocol/model";

/** `Blocked` is a throttle on the whole extension, although the editor's typings call it a quota. */
const BY_NAME_OR_CODE = new Map<unknown, ModelFaultKind>([
  ["ChatQuotaExceeded", "quota"],
  ["ChatRateLimited", "throttled"],
  ["NoPermissions", "signIn"],
  ["NotFound", "missingModel"],
  ["Blocked", "throttled"],
  ["RateLimited", "throttled"],
]);

/** A bare number may be a limit or a count, so a status has to be introduced as one. */
const status = (codes: string) => new RegExp(`(^|status|code|error|failed|http)\\W*(${codes})\\b`, "i");

const BY_COPILOT_WORDS: Signs = [
  ["contextLimit", /exceeds token limit|max_prompt_tokens/i],
  ["filtered", /got filtered/i],
  ["emptyReply", /contained no choices/i],
  ["outputLimit", /response too long/i],
  ["brokenToolJson", /invalid json for tool call/i],
  ["throttled", /exceeded your copilot token usage/i],
  ["network", /closed prematurely|error on conversation request|cancell?ed by server/i],
];

/** An error's HTTP status is lost on its way from the provider, unless its message repeats it. */
const BY_GENERAL_WORDS: Signs = [
  ["quota", status("402")],
  ["badRequest", status("400|413|422")],
  ["throttled", status("429"), /rate.?limit|too many requests/i],
  ["quota", /quota/i],
  ["signIn", status("401|403"), /unauthori[sz]ed|api.?key|\bsign(ed)? in\b/i],
  ["overloaded", status("5\\d\\d"), /overloaded|server error|(service|temporarily) unavailable/i],
  [
    "network",
    /net::|network|fetch failed|socket|connection|timed out|premature close|\bE(CONN|NOTFOUND|AI_AGAIN|PIPE|TIMEDOUT)/i,
  ],
];

function kindOf(error: unknown): ModelFaultKind | undefined {
  // A cause crosses from the provider as plain data.
  if (typeof error !== "object" || error === null) return undefined;
  const { name, code, message = "", cause } = error as Partial<NodeJS.ErrnoException>;
  return (
    BY_NAME_OR_CODE.get(name) ??
    BY_NAME_OR_CODE.get(code) ??
    kindByWords(message, BY_COPILOT_WORDS) ??
    kindByWords(message) ??
    kindByWords(message, BY_GENERAL_WORDS) ??
    // Older editors wrap a provider's error in one with the code `Unknown`.
    kindOf(cause)
  );
}

/** An unknown error fails only its own ask: waiting on it could hold a run for ever. */
export function faultOf(error: unknown): ModelFault {
  const retryAfterMs = amountIn((error as { retryAfter?: unknown } | undefined)?.retryAfter);
  const [kind, said] = [kindOf(error) ?? "badRequest", messageOf(error)];
  // Of a model that has been withdrawn, the editor gives only the id.
  const isBareId = kind === "missingModel" && /^\S+\/\S+$/.test(said);
  const message = isBareId ? t("The model {0} is no longer available.", said) : said;
  return new ModelFault(kind, message, retryAfterMs);
}
