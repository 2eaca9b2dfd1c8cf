// One request through the provider library, watched on the wire: the library reports a failure only as text.
import type { AssistantMessage, ProviderStreams, Usage } from "@earendil-works/pi-ai";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { ModelFault, type ModelPort, type ModelReply } from "../../protocol/model";
import type { RequestUsage } from "../../protocol/usage";
import { formatBytes } from "../../wording/words";
import { amountIn } from "../chatUsage";
import { placeCacheMarks } from "./cacheMarks";
import { ChatStream } from "./chatStream";
import type { Connection } from "./connection";
import { CHAT_COMPLETIONS, infoOf, type LibraryModel } from "./knownModels";
import { calculateCost } from "./providerLibrary";
import { contextOf, turnOf } from "./messages";
import { NativeStream } from "./nativeStream";
import { mendChatBody, type Quirks, withQuirks } from "./quirks";
import { faultOfEnding, ProviderRefusal } from "./refusals";
import { prepare } from "./requestOptions";
import { bytesOf, fetchFrom, rootCause } from "./transport";

/** About a million tokens, which is more than any model may write. */
const MAX_REPLY_LENGTH = 4 * 2 ** 20;
/** Bytes that add nothing to the reply. The Responses protocol repeats a reply three times at its end. */
const MAX_IDLE_BYTES = 4 * MAX_REPLY_LENGTH;

const PROTOCOLS: Record<string, () => Promise<unknown>> = {
  "anthropic-messages": () => import("@earendil-works/pi-ai/api/anthropic-messages"),
  "google-generative-ai": () => import("@earendil-works/pi-ai/api/google-generative-ai"),
  "mistral-conversations": () => import("@earendil-works/pi-ai/api/mistral-conversations"),
  "openai-completions": () => import("@earendil-works/pi-ai/api/openai-completions"),
  "openai-responses": () => import("@earendil-works/pi-ai/api/openai-responses"),
};

export class Exchange {
  /** Present if the protocol is chat completions. */
  readonly chat?: ChatStream;
  readonly #native = new NativeStream();
  readonly #model: LibraryModel;
  readonly #origin: string;
  readonly #hangUp = new AbortController();
  #wasAccepted = false;
  #failure?: ModelFault;
  #idleBytes = 0;

  constructor(
    model: LibraryModel,
    private readonly connection: Connection,
    private readonly quirks: Quirks,
  ) {
    this.#model = withQuirks(model, quirks);
    this.#origin = new URL(model.baseUrl).origin;
    if (this.#model.api === CHAT_COMPLETIONS) this.chat = new ChatStream(this.#origin);
  }

  async run(...[request, signal, onActivity]: Parameters<ModelPort["send"]>): Promise<ModelReply> {
    const { model, options, setsEffort } = prepare(this.#model, request);
    const protocol = (await PROTOCOLS[model.api]!()) as ProviderStreams;
    const events = protocol[setsEffort ? "streamSimple" : "stream"](model, contextOf(request, model), {
      ...options,
      apiKey: this.connection.key || "none",
      signal: AbortSignal.any([signal, this.#hangUp.signal]),
      fetch: (url, init = {}) => this.#fetch(url as string | URL, init).catch(this.#fail),
      onProviderStreamEvent: this.chat ? undefined : this.#native.onEvent,
      onPayload: (body) => {
        placeCacheMarks(body, request);
        if (this.chat) mendChatBody(body, request, this.quirks);
      },
    });
    const rawArguments = new Map<number, string>();
    let length = 0;
    for await (const event of events) {
      // A chunk with nothing in it is no sign of life.
      if (!("delta" in event) || !event.delta) continue;
      const { contentIndex: index, delta } = event;
      if (event.type === "toolcall_delta") rawArguments.set(index, (rawArguments.get(index) ?? "") + delta);
      this.#idleBytes = 0;
      if ((length += delta.length) > MAX_REPLY_LENGTH) this.#giveUp(MAX_REPLY_LENGTH);
      onActivity(delta);
    }
    signal.throwIfAborted();
    const message = await events.result();
    const usage = this.#usageOf(message.usage);
    if (this.#hangUp.signal.aborted || message.stopReason === "error" || this.#native.hasRefused) {
      const fault = this.#failure ?? this.#faultOf(message);
      throw Object.assign(fault, {
        billed: this.#isBilled(fault, length),
        usage: message.rawStopReason ? usage : undefined,
      });
    }
    const turn = turnOf(message, rawArguments, model);
    const toolCalls = turn.toolCalls.map((call, index) => ({
      ...call,
      ...this.chat?.calls[index],
      json: call.json,
    }));
    const isCut = message.stopReason === "length" || message.rawStopReason === "pause_turn";
    return { ...turn, toolCalls, usage, truncated: isCut || undefined };
  }

  async #fetch(url: string | URL, init: RequestInit): Promise<Response> {
    const response = await fetchFrom(this.connection, url, init);
    const contentType = response.headers.get("content-type") ?? "";
    if (contentType.includes("html")) {
      await response.body?.cancel();
      throw new ModelFault("missingModel", t("{0} sent {1} in place of a reply.", this.#origin, contentType));
    }
    this.#wasAccepted = true;
    const bytes = this.#limited(bytesOf(response));
    const body = this.#watched(this.chat?.tidy(bytes, contentType) ?? this.#native.watch(bytes), init.signal);
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  }

  async *#limited(bytes: ReturnType<typeof bytesOf>): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      if ((this.#idleBytes += chunk.length) > MAX_IDLE_BYTES) return this.#giveUp(MAX_IDLE_BYTES);
      yield chunk;
    }
  }

  async *#watched(
    bytes: AsyncGenerator<Uint8Array>,
    signal: RequestInit["signal"],
  ): AsyncGenerator<Uint8Array> {
    try {
      yield* bytes;
    } catch (error) {
      // The library hangs up when the stream holds an error, and that error is the cause.
      if (signal?.aborted) throw error;
      this.#fail(error);
    }
  }

  readonly #fail = (error: unknown): never => {
    throw (this.#failure ??=
      error instanceof ModelFault ? error : this.#brokeOff(messageOf(rootCause(error))));
  };

  #giveUp(limit: number): void {
    this.#failure ??= new ModelFault(
      "outputLimit",
      t("The reply from {0} passed {1}.", this.#origin, formatBytes(limit)),
    );
    this.#hangUp.abort();
  }

  #brokeOff(cause: string): ModelFault {
    return new ModelFault("network", t("The reply from {0} broke off ({1}).", this.#origin, cause));
  }

  #faultOf({ rawStopReason = "", errorMessage = "" }: AssistantMessage): ModelFault {
    // Nothing was sent, so the library itself refused the request.
    if (!this.#wasAccepted) return new ModelFault("badRequest", errorMessage);
    if (this.#native.hasRefused) return faultOfEnding(this.#origin, "refusal");
    if (this.#native.error) return new ProviderRefusal(this.#origin, this.#native.error);
    if (/ended (without|before)|could not parse|unfinished tool call|incomplete json/i.test(errorMessage))
      return this.#brokeOff(errorMessage);
    // Gemini blocks a prompt with no finish reason at all.
    if (/prompt.*block|block.*prompt/i.test(errorMessage)) return faultOfEnding(this.#origin, errorMessage);
    if (rawStopReason && !rawStopReason.startsWith("failed"))
      return faultOfEnding(this.#origin, rawStopReason);
    return new ProviderRefusal(this.#origin, errorMessage);
  }

  /** A refusal that opens a stream costs nothing. Whatever else follows a 200 may have been worked on. */
  #isBilled(fault: ModelFault, replyLength: number): boolean {
    const wasRefused = fault instanceof ProviderRefusal || fault.kind === "missingModel";
    return this.#wasAccepted && (replyLength > 0 || !wasRefused);
  }

  #usageOf(reported: Usage): RequestUsage | undefined {
    const count = (name: "input" | "output" | "cacheRead" | "cacheWrite") => amountIn(reported[name]) ?? 0;
    const [input, output, cacheRead, cacheWrite] = [
      count("input"),
      count("output"),
      count("cacheRead"),
      count("cacheWrite"),
    ];
    if (input + cacheRead + cacheWrite === 0) return undefined;
    const usage = { inputTokens: input + cacheWrite, cachedTokens: cacheRead, outputTokens: output };
    const charged = this.chat?.costUsd;
    if (!infoOf("", this.#model).price) return { ...usage, costUsd: charged };
    const costOf = (counts: Partial<Usage>) =>
      calculateCost(this.#model, { ...reported, output, ...counts, cost: { ...reported.cost } }).total;
    const listed = costOf({ input, cacheRead, cacheWrite });
    const uncached = costOf({
      input: input + cacheRead + cacheWrite,
      cacheRead: 0,
      cacheWrite: 0,
      cacheWrite1h: 0,
    });
    return { ...usage, costUsd: charged ?? listed, cacheSavingUsd: uncached - listed };
  }
}
