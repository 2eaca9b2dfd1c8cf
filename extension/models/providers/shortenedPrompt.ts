// Ollama drops what passes its context, answers from the rest, and shows that only in its count of tokens.
import { isJsonObject } from "../../base/json";
import type { ModelMessage, ModelRequest } from "../../protocol/model";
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

/** Notices, from one model's counts, when its server has read less than it was sent. */
export class PromptWatch {
  /** By the last message of each earlier request, which the next one in its conversation repeats. */
  readonly #earlier = new WeakMap<ModelMessage, { sent: number; read: number }>();

  /** `context` is the real context size, if that is known. */
  wasShortened(request: ModelRequest, usage: RequestUsage, context: number | undefined): boolean {
    const { messages, tools } = request;
    const read = usage.inputTokens + usage.cachedTokens;
    const sent = tokensIn([...messages, ...tools]);
    if (context && (sent > context || read + usage.outputTokens >= context)) return true;
    if (read <= LEAST_KEPT_TOKENS) return false;
    // A prompt that was cut to fit ends at the context size, or at half of it, which is a power of two.
    const wasCut = Math.abs(read - 2 ** Math.round(Math.log2(read))) <= 4 && read < sent * 0.75;
    if (!context && (wasCut || (read < sent / 2 && read < leastTokensIn(messages)))) return true;
    // Dense text, such as figures, can pass the context while our estimate says that it fits.
    if (this.#grewTooLittle(request, read)) return true;
    this.#earlier.set(messages.at(-1)!, { sent, read });
    return false;
  }

  /** A conversation's count must grow with it, unless its oldest messages were dropped. */
  #grewTooLittle({ messages, tools }: ModelRequest, read: number): boolean {
    const shared = messages.findLastIndex((message) => this.#earlier.has(message)) + 1;
    const [start, added] = [messages.slice(0, shared), messages.slice(shared)];
    const earlier = shared > 0 ? this.#earlier.get(start.at(-1)!) : undefined;
    // A count that never moves is not a real one.
    if (!earlier || earlier.read === read || earlier.sent !== tokensIn([...start, ...tools])) return false;
    // Chat templates leave out the thinking before the user's latest message.
    const dropsThinking =
      added.some(({ role }) => role === "user") &&
      start.some((each) => each.role === "assistant" && each.thinking);
    return !dropsThinking && read < earlier.read + leastTokensIn(added);
  }
}

function leastTokensIn(messages: ModelMessage[]): number {
  const text = messages.map((message) => message.text).join(" ");
  return Math.min(text.match(WORD)?.length ?? 0, Buffer.byteLength(text) / MOST_BYTES_PER_TOKEN);
}
