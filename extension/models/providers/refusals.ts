// Turns what a provider said into a fault: its kind, its words for the user, and what to do about it.
import { t } from "@vscode/l10n";
import { isJsonObject, type Json, parseJson } from "../../base/json";
import { ModelFault, type ModelFaultKind } from "../../protocol/model";
import { kindByStatus, kindByWords } from "../faults";
import type { Connection } from "./connection";
import { getOverflowPatterns } from "./providerLibrary";

const MAX_MESSAGE_LENGTH = 1000;

/** A fault in the provider's own words. `body` is all that it sent. */
export class ProviderRefusal extends ModelFault {
  /** An error inside a stream has no status, though some servers put one in its code. */
  constructor(
    origin: string,
    readonly body: string,
    status = statusIn(body),
    headers?: Headers,
  ) {
    const said = (wordsIn(parseJson(body)) ?? body).trim().replace(/\s+/g, " ") || `HTTP ${status}`;
    // Its words come first, since a card has room for only the start.
    super(kindOf(body, status), t("{0} (from {1})", said, origin), retryAfterMs(body, headers));
  }
}

function kindOf(body: string, status: number): ModelFaultKind {
  // Parsed and written again, since Chinese often comes as \u escapes.
  const words = JSON.stringify(parseJson(body) ?? body);
  const overflows = status !== 429 && getOverflowPatterns().some((pattern) => pattern.test(words));
  return kindByWords(words) ?? (overflows ? "contextLimit" : kindByStatus(status));
}

function statusIn(body: string): number {
  const code = /"(?:code|status)":\s*"?([45]\d\d)\b/.exec(body)?.[1];
  return code ? Number(code) : /invalid_(request_error|prompt)/.test(body) ? 400 : 500;
}

function wordsIn(error: Json | undefined): string | undefined {
  if (typeof error === "string") return wordsIn(parseJson(error)) ?? error;
  if (Array.isArray(error)) return wordsIn(error[0]);
  if (!isJsonObject(error)) return undefined;
  // OpenRouter says only "Provider returned error", and keeps the real one in its metadata.
  const upstream = isJsonObject(error.metadata) ? error.metadata.raw : undefined;
  return wordsIn(upstream) ?? wordsIn(error.error) ?? wordsIn(error.message) ?? wordsIn(error.detail);
}

function retryAfterMs(body: string, headers: Headers | undefined): number | undefined {
  // Gemini gives its delay in the body.
  const after = headers?.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  const ms = Number(headers?.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** Why a reply that had begun is no answer, by the reason that its provider gave for ending it. */
export function faultOfEnding(origin: string, reason: string): ModelFault {
  const kind = kindByWords(reason, [
    ["brokenToolJson", /malformed|unexpected_tool_call|too_many_tool_calls/i],
    ["filtered", /filter|sensitive|refusal|safety|recitation|block|prohibited|spii|armor/i],
    ["contextLimit", /context_window/],
  ]);
  if (kind === "filtered") return new ModelFault(kind, t("{0} filtered the reply ({1}).", origin, reason));
  return new ModelFault(kind ?? "network", t("The reply from {0} broke off ({1}).", origin, reason));
}

function adviceFor(kind: ModelFaultKind, { variables }: Connection): string | undefined {
  if (kind === "quota") return t("Resume the run when the account has quota again.");
  if (kind === "signIn")
    return variables
      ? t("Check {0}, then resume the run.", variables.key || variables.url)
      : t("Add the provider again with a key that works, then resume the run.");
  if (kind !== "missingModel") return undefined;
  return t(
    "Check {0} and the model, which must take tools. Then resume the run.",
    variables?.url ?? t("the address"),
  );
}

/** The fault as it is shown and journalled: with advice, and with no key in it. */
export function explained(fault: ModelFault, connection: Connection, conceal: (text: string) => string) {
  const advice = adviceFor(fault.kind, connection);
  const message = [conceal(fault.message).slice(0, MAX_MESSAGE_LENGTH), advice];
  const { kind, retryAfterMs, billed, usage } = fault;
  return Object.assign(new ModelFault(kind, message.filter(Boolean).join("\n"), retryAfterMs), {
    advice,
    billed,
    usage,
  });
}
