// What a request asks of the library, beyond its messages: effort, output limit, caching and a forced tool.
import type { SimpleStreamOptions, ThinkingLevel } from "@earendil-works/pi-ai";
import { sha256 } from "../../base/hash";
import type { ModelRequest } from "../../protocol/model";
import { tokensIn } from "../tokens";
import { CHAT_COMPLETIONS, type LibraryModel } from "./knownModels";

const LEVELS = ["minimal", "low", "medium", "high", "xhigh", "max"];
const NO_THINKING = ["none", "off"];
/** Providers hold credit and rate limit against the limit asked for. A longer reply is continued. */
const OUTPUT_TOKENS = 32_000;
const OUTPUT_TOKENS_WITH_EFFORT = 64_000;
const LEAST_OUTPUT_TOKENS = 1024;
/** A provider may count a prompt this much higher than we estimate. */
const COUNTING_MARGIN = 1.15;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Prepared {
  model: LibraryModel;
  options: SimpleStreamOptions;
  /** Whether the library is to translate an effort. Left to itself, it turns thinking off. */
  setsEffort: boolean;
}

export function prepare(
  model: LibraryModel,
  { effort, toolRequired, messages, tools }: ModelRequest,
): Prepared {
  const isAnthropic = model.api === "anthropic-messages";
  // A server that we know nothing about gets the effort as it was written.
  const isBare = model.api === CHAT_COMPLETIONS && ["server", "ollama"].includes(model.provider);
  const setsEffort = !isBare && [...LEVELS, ...NO_THINKING].includes(effort ?? "");
  // Many providers refuse a request whose prompt and output limit together pass the context.
  const room = Math.floor(model.contextWindow - tokensIn([...messages, ...tools]) * COUNTING_MARGIN);
  const limit = Math.min(
    model.maxTokens,
    effort ? OUTPUT_TOKENS_WITH_EFFORT : OUTPUT_TOKENS,
    Math.max(room, LEAST_OUTPUT_TOKENS),
  );
  const forced = model.api.startsWith("openai") ? "required" : "any";
  const options: SimpleStreamOptions = {
    reasoning: LEVELS.find((level) => level === effort) as ThinkingLevel | undefined,
    maxTokens: limit || (isAnthropic || model.provider === "openrouter" ? OUTPUT_TOKENS : undefined),
    // Claude refuses to be forced while it may think. The tool is then the only one on offer.
    toolChoice: toolRequired && !(isAnthropic && model.reasoning) ? (forced as "auto") : undefined,
    cacheRetention: "short",
    // Routes requests that start alike to one cache. Anthropic would keep the conversation under it.
    sessionId: isAnthropic ? undefined : sha256(messages[0]?.text ?? "").slice(0, 32),
    identity: { userAgent: { custom: "dynamic-workflows" } },
    timeoutMs: LONGEST_TIMER_MS,
    maxRetries: 0,
  };
  if (setsEffort)
    return { model: { ...model, maxTokens: model.maxTokens || OUTPUT_TOKENS }, options, setsEffort };
  // These leave the model to think as it does by default, and ask for that thinking back.
  options.samplingParams =
    model.api === CHAT_COMPLETIONS
      ? { thinking: undefined, reasoning_effort: isBare ? effort : undefined }
      : { include: model.reasoning ? ["reasoning.encrypted_content"] : undefined };
  return {
    model: { ...model, thinkingLevelMap: { ...model.thinkingLevelMap, off: null } },
    options,
    setsEffort,
  };
}
