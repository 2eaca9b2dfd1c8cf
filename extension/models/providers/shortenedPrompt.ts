// Ollama drops what passes its context, answers from the rest, and shows that only in its count of tokens.
import { isJsonObject } from "../../base/json";
import type { ModelRequest } from "../../protocol/model";
import type { RequestUsage } from "../../protocol/usage";
import { amountIn } from "../chatUsage";
import { tokensIn } from "../tokens";
import type { Connection } from "./connection";
import { getJson } from "./transport";

/** A server always keeps the system prompt and the tools, so a smaller count is not a real one. */
const LEAST_KEPT_TOKENS = 1000;
/** No tokenizer packs ordinary text tighter than this, or puts two words in most tokens. */
const MOST_BYTES_PER_TOKEN = 6;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,4}|[\p{L}\p{N}]+/gu;

/** The context that Ollama has loaded the model with. Undefined if it does not say. */
export async function loadedContext(connection: Connection, model: string): Promise<number | undefined> {
  const address = new URL(connection.baseUrl);
  address.pathname = address.pathname.replace(/(\/v1)?\/*$/, "/api/ps");
  const loaded = await getJson(connection, address.href).catch(() => undefined);
  const models =
    isJsonObject(loaded) && Array.isArray(loaded.models) ? loaded.models.filter(isJsonObject) : [];
  const entry = models.find(({ name }) => name === model || name === `${model}:latest`);
  return amountIn(entry?.context_length) || undefined;
}

/** Whether the server read less than it was sent. `context` is its real context size, if that is known. */
export function wasShortened(
  request: ModelRequest,
  usage: RequestUsage,
  context: number | undefined,
): boolean {
  const read = usage.inputTokens + usage.cachedTokens;
  const sent = tokensIn([...request.messages, ...request.tools]);
  if (context) return sent > context || read + usage.outputTokens >= context;
  if (read <= LEAST_KEPT_TOKENS || read > sent * 0.85) return false;
  // A prompt that was cut to fit ends at the context size, or at half of it, which is a power of two.
  if (Math.abs(read - 2 ** Math.round(Math.log2(read))) <= 4 && read < sent * 0.75) return true;
  const text = request.messages.map((message) => message.text).join(" ");
  return read < Math.min(text.match(WORD)?.length ?? 0, Buffer.byteLength(text) / MOST_BYTES_PER_TOKEN);
}
