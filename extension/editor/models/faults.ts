import { messageOf } from "../../protocol/errors";
import { ModelFault, type ModelFaultKind } from "../../protocol/model";

/** `Blocked` is a throttle on the whole extension, although the editor's typings call it a quota. */
const BY_NAME_OR_CODE = new Map<unknown, ModelFaultKind>([
  ["ChatQuotaExceeded", "quota"],
  ["ChatRateLimited", "throttled"],
  ["NoPermissions", "signIn"],
  ["NotFound", "missingModel"],
  ["Blocked", "throttled"],
]);

/** An HTTP status is lost on its way from the provider, so the rest can only be told by their words. */
const BY_MESSAGE: [RegExp, ModelFaultKind][] = [
  [/exceeds token limit|context[ _](length|window)|prompt is too long|max_prompt_tokens/i, "contextLimit"],
  [/got filtered|content[ _]filter/i, "filtered"],
  [/contained no choices/i, "emptyReply"],
  [/response too long/i, "outputLimit"],
  [/invalid json for tool call/i, "brokenToolJson"],
  [/model_not_(supported|found)/i, "missingModel"],
  [/request failed: 400\b/i, "badRequest"],
  [/insufficient[ _](quota|balance|credit)|credit balance|\b402\b/i, "quota"],
  [/\b429\b|rate.?limit|too many requests/i, "throttled"],
  [/quota/i, "quota"],
  [/\b40[13]\b|unauthori[sz]ed|api.?key|sign(ed)? in/i, "signIn"],
  [/\b5\d\d\b|overloaded|server error|unavailable/i, "overloaded"],
  [
    /net::|network|fetch failed|socket|connection|timed? ?out|premature close|\bE(CONN|NOTFOUND|AI_AGAIN|PIPE)/i,
    "network",
  ],
];

const ADVICE: Partial<Record<ModelFaultKind, string>> = {
  quota: "Resume when the quota is back, or with another model.",
  signIn: "Check that you are signed in, then resume and choose Allow if the editor asks about model access.",
  missingModel: "Resume with another model.",
};

function kindOf(error: unknown): ModelFaultKind | undefined {
  // A cause crosses from the provider as plain data.
  if (typeof error !== "object" || error === null) return undefined;
  const { name, code, message = "", cause } = error as Partial<NodeJS.ErrnoException>;
  return (
    BY_NAME_OR_CODE.get(name) ??
    BY_NAME_OR_CODE.get(code) ??
    BY_MESSAGE.find(([words]) => words.test(message))?.[1] ??
    // Older editors wrap a provider's error in one with the code `Unknown`.
    kindOf(cause)
  );
}

/** An unknown error fails only its own ask: waiting on it could hold a run for ever. */
export function faultOf(error: unknown): ModelFault {
  const kind = kindOf(error) ?? "badRequest";
  const advice = ADVICE[kind];
  const message = messageOf(error);
  return new ModelFault(kind, advice ? `${message.replace(/\.?\s*$/, ".")} ${advice}` : message);
}
