// Servers that speak chat completions are looser than the protocol, and the library is not. This rewrites
// what they really send as the stream that the library expects.
import { t } from "@vscode/l10n";
import { type Json, type JsonObject, parseJson } from "../../base/json";
import { ModelFault } from "../../protocol/model";
import { amountIn, chatUsageOf } from "../chatUsage";
import { SseDecoder } from "./providerLibrary";
import { ProviderRefusal } from "./refusals";

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: Json }[] | null;
  usage?: { cost?: Json; is_byok?: boolean; cost_details?: { upstream_inference_cost?: Json } } | null;
  system_fingerprint?: string;
  error?: Json;
}

interface Delta {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallPiece[] | null;
}

interface CallPiece {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | JsonObject | null };
  extra_content?: JsonObject;
}

const END = "[DONE]";
const FINISHED = /^(stop|stop_sequence|end|end_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i;
const TRUNCATED = /^(length|model_length|max_tokens)$/i;

export class ChatStream {
  /** In the order of the reply. `attachment` is what Gemini wants back with a call, and the library drops. */
  readonly calls: { id: string; json: string; attachment?: JsonObject }[] = [];
  /** What a gateway says that it charged. */
  costUsd?: number;
  isOllama = false;
  /** From a piece's index as sent to its place in `calls`. */
  readonly #open = new Map<number | undefined, number>();
  #hasFinished = false;
  #hasRefused = false;

  constructor(private readonly origin: string) {}

  async *tidy(bytes: AsyncIterable<Uint8Array>, contentType: string): AsyncGenerator<Uint8Array> {
    try {
      for await (const payloads of this.#payloadsOf(bytes, contentType)) {
        for (const payload of payloads) {
          // Some servers give no reason for ending, and some keep the connection open.
          if (payload === END && this.#hasFinished) return;
          const chunk =
            payload === END
              ? { choices: [{ finish_reason: "stop" }] }
              : (JSON.parse(payload) as Chunk | null);
          if (chunk?.error) throw new ProviderRefusal(this.origin, payload);
          if (chunk) yield Buffer.from(`data: ${JSON.stringify(this.#tidyChunk(chunk))}\n\n`);
          if (payload === END) return;
        }
      }
    } catch (error) {
      // Only the usage follows the reason, and that is not worth buying the reply again.
      if (!this.#hasFinished || error instanceof ProviderRefusal) throw error;
    }
  }

  /** The data of each event. A server that will not stream sends one object, which is the whole reply. */
  async *#payloadsOf(
    bytes: AsyncIterable<Uint8Array>,
    contentType: string,
  ): AsyncGenerator<string[], void, void> {
    const decoder = new SseDecoder();
    let beforeAnyEvent: Uint8Array[] | undefined = [];
    const dataOf = (events: ReturnType<SseDecoder["end"]>) => {
      if (events.length > 0) beforeAnyEvent = undefined;
      return events.flatMap(({ event, data }) => (event !== "ping" && data.trim()) || []);
    };
    for await (const chunk of bytes) {
      beforeAnyEvent?.push(chunk);
      yield dataOf(decoder.push(chunk));
    }
    yield dataOf(decoder.end());
    if (!beforeAnyEvent) return;
    const whole = Buffer.concat(beforeAnyEvent).toString();
    if (/^\s*\{/.test(whole) && /"(choices|error)"/.test(whole)) return yield [whole, END];
    if (!contentType.includes("event-stream") && whole.trim())
      throw new ModelFault("missingModel", t("{0} sent {1} in place of a reply.", this.origin, contentType));
  }

  #tidyChunk({ choices, usage, system_fingerprint }: Chunk) {
    const choice = choices?.[0];
    const { content, refusal, tool_calls, ...thinking } = choice?.delta ?? choice?.message ?? {};
    const text = Array.isArray(content)
      ? content.map((part) => (part.type === "text" && part.text) || "").join("")
      : content;
    const reason = choice?.finish_reason;
    this.#hasFinished ||= Boolean(reason);
    this.#hasRefused ||= Boolean(refusal);
    this.isOllama ||= system_fingerprint === "fp_ollama";
    const charge = amountIn(usage?.cost);
    // With the user's own key, OpenRouter's charge is only its fee.
    const upstream = usage?.is_byok ? amountIn(usage.cost_details?.upstream_inference_cost) : 0;
    if (charge !== undefined && upstream !== undefined) this.costUsd = charge + upstream;
    const delta = {
      ...thinking,
      content: text,
      tool_calls: tool_calls?.map((piece) => this.#tidyCall(piece)),
    };
    return {
      choices: [{ delta, finish_reason: reason && this.#tidyReason(reason) }],
      usage: chatUsageOf(usage ?? choice?.usage),
    };
  }

  #tidyReason(reason: string): string {
    if (this.#hasRefused) return "refusal";
    return FINISHED.test(reason) ? "stop" : TRUNCATED.test(reason) ? "length" : reason;
  }

  /** Some servers give every call the same index or none, and some repeat the id and name in every piece. */
  #tidyCall({ index: sentIndex, id, function: called, extra_content }: CallPiece) {
    const given = called?.arguments ?? "";
    const json = typeof given === "string" ? given : JSON.stringify(given);
    let index = this.#open.get(sentIndex) ?? -1;
    const open = this.calls[index];
    const continues =
      open && (!called?.name || (id ? id === open.id : !json || parseJson(open.json) === undefined));
    if (!continues) index = this.calls.push({ id: id ?? "", json: "" }) - 1;
    this.#open.set(sentIndex, index);
    const call = this.calls[index]!;
    call.json += json;
    call.attachment ??= extra_content;
    // With no id, since the library would join two calls that share one.
    return { index, function: { name: called?.name, arguments: json } };
  }
}
