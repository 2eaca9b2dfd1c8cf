import { messageOf } from "../../base/errors";
import { ModelFault, type ModelFaultKind } from "../../protocol/model";

/** `Blocked` is a throttle on the whole extension, although the editor's typings call it a quota. */
const BY_NAME_OR_CODE = new Map<unknown, ModelFaultKind>([
  ["ChatQuotaExceeded", "quota"],
  ["ChatRateLimited", "throttled"],
  ["NoPermissions", "signIn"],
  ["NotFound", "missingModel"],
  ["Blocked", "throttled"],
]);

/** A bare number may be a limit or a count, so a status has to be introduced as one. */
const status = (codes: string) => new RegExp(`(^|status|code|error|failed|http)\\W*(${codes})\\b`, "i");

/** An error's HTTP status is lost on its way from the provider, so the rest are told by their words. */
const BY_MESSAGE: [ModelFaultKind, ...RegExp[]][] = [
  ["contextLimit", /exceeds token limit|context[ _](length|window)|prompt is too long|max_prompt_tokens/i],
  ["filtered", /got filtered|content[ _]filter/i],
  ["emptyReply", /contained no choices/i],
  ["outputLimit", /response too long/i],
  ["brokenToolJson", /invalid json for tool call/i],
  ["missingModel", /model_not_(supported|found)/i],
  ["quota", status("402"), /insufficient[ _](quota|balance|credit)|credit balance/i],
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
    BY_MESSAGE.find(([, ...signs]) => signs.some((sign) => sign.test(message)))?.[0] ??
    // Older editors wrap a provider's error in one with the code `Unknown`.
    kindOf(cause)
  );
}

/** An unknown error fails only its own ask: waiting on it could hold a run for ever. */
export function faultOf(error: unknown): ModelFault {
  return new ModelFault(kindOf(error) ?? "badRequest", messageOf(error));
}
