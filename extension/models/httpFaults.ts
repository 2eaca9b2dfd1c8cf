import type { APIError } from "openai";
import { messageOf } from "../base/errors";
import { ModelFault, type ModelFaultKind } from "../protocol/model";

/** Servers agree on little, so what they say is tried before their status. The first match wins. */
const BY_WORDS: [RegExp, ModelFaultKind][] = [
  [/insufficient[_ ](quota|balance|credit|funds)|billing_|credit balance|budget_exceeded/i, "quota"],
  [/invalid_api_key|api key not valid/i, "signIn"],
  [/model_not_found|invalid[_ ]model|not a valid model|model not exist/i, "missingModel"],
  [
    /context[_ ](length|window|size)|(prompt|input) is too long|request too large|input token count|maximum (model|prompt) length/i,
    "contextLimit",
  ],
  [/(not|n.t) support tool|support tool use|enable-auto-tool-choice|requires --jinja/i, "missingModel"],
  [/content_(filter|policy)/i, "filtered"],
  [/tool_use_failed|(parse|parsing) tool call/i, "brokenToolJson"],
  [/rate_limit/i, "throttled"],
];

const BY_STATUS: Record<number, ModelFaultKind> = {
  401: "signIn",
  402: "quota",
  403: "signIn",
  404: "missingModel",
  405: "missingModel",
  408: "network",
  409: "overloaded",
  413: "contextLimit",
  429: "throttled",
  501: "missingModel",
};

const ADVICE: Partial<Record<ModelFaultKind, string>> = {
  quota: "Resume the run when the account has quota again.",
  signIn: "Check OPENAI_API_KEY, then resume the run.",
  missingModel: "Check OPENAI_BASE_URL and the model, which must take tools. Then resume the run.",
};

/** An error that came in a reply with status 200, in the form that the library gives the others. */
export function refusalIn(error: unknown): Error {
  const { message, code, type } = error as Partial<APIError>;
  return Object.assign(new Error(message ?? JSON.stringify(error)), { code, type, error });
}

export function faultOf(error: unknown, origin: string): ModelFault {
  if (error instanceof ModelFault) return error;
  const { status, code, type, headers, error: body } = error as Partial<APIError<number, Headers>>;
  if (!status && !body)
    return new ModelFault("network", `No answer from ${origin}: ${messageOf(rootCause(error))}`);

  const said = messageOf(error);
  // An error inside a stream has no status, though some servers put one in its code.
  const httpStatus =
    status ?? (/^[45]\d\d$/.test(`${code}`) ? Number(code) : type === "invalid_request_error" ? 400 : 500);
  const kind =
    BY_WORDS.find(([words]) => words.test(`${code} ${type} ${said}`))?.[1] ??
    BY_STATUS[httpStatus] ??
    (httpStatus >= 500 ? "overloaded" : "badRequest");
  return new ModelFault(
    kind,
    [`${origin} said: ${said}`, ADVICE[kind]].filter(Boolean).join("\n"),
    retryAfterMs(headers),
  );
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return error.errors[0];
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const ms = Number(headers?.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return ms > 0 ? ms : undefined;
}
