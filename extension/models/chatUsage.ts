import { isJsonObject, type Json } from "../base/json";

/** A number, though some servers send it as a string. Undefined for anything that cannot be an amount. */
export function amountIn(value: unknown): number | undefined {
  const amount = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof amount === "number" && amount >= 0 && amount < Infinity ? amount : undefined;
}

/** The `usage` of a chat-completions reply, in the form that OpenAI documents. Undefined if it has none. */
export function chatUsageOf(usage: Json | undefined) {
  const prompt = isJsonObject(usage) && amountIn(usage.prompt_tokens);
  if (!prompt) return undefined;
  const details = isJsonObject(usage.prompt_tokens_details) ? usage.prompt_tokens_details : {};
  const cached = amountIn(details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens) ?? 0;
  const written = amountIn(details.cache_write_tokens ?? usage.cache_creation_input_tokens) ?? 0;
  // Gemini counts its thinking in the total alone.
  const beyondPrompt = (amountIn(usage.total_tokens) ?? 0) - prompt;
  return {
    prompt_tokens: cached + written > prompt ? prompt + cached + written : prompt,
    completion_tokens: Math.max(amountIn(usage.completion_tokens) ?? 0, beyondPrompt),
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
  };
}
