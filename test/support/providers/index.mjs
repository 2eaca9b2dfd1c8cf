import { anthropic } from "./anthropic.mjs";
import * as chat from "./chat.mjs";
import { gemini } from "./gemini.mjs";
import { responses } from "./responses.mjs";
import { KEY } from "./server.mjs";

const byName =
  (prefix, path = "/v1") =>
  (url) => ({ OPENAI_BASE_URL: "", [`${prefix}_BASE_URL`]: url + path, [`${prefix}_API_KEY`]: KEY });
const byAddress = byName("OPENAI");

/** Each way to reach a provider: its protocol, a model, and the environment for a mock at `url`. */
export const PROVIDER_CASES = [
  {
    name: "Anthropic",
    protocol: anthropic,
    model: "anthropic/claude-sonnet-4-6",
    env: byName("ANTHROPIC", ""),
  },
  // Only the editor can give OpenAI another address, so this one has no environment.
  { name: "OpenAI", protocol: responses, model: "openai/gpt-5.6-terra", env: () => ({}), addedAs: "openai" },
  {
    name: "OpenAI Responses",
    protocol: responses,
    model: "gpt-5.6-terra",
    env: byAddress,
    learnsByRefusal: true,
  },
  { name: "Gemini", protocol: gemini, model: "google/gemini-3-flash-preview", env: byName("GEMINI", "") },
  {
    name: "OpenRouter",
    protocol: chat.openrouter,
    model: "openrouter/anthropic/claude-sonnet-4.6",
    env: byName("OPENROUTER"),
  },
  {
    name: "OpenRouter by address",
    protocol: chat.openrouter,
    model: "anthropic/claude-sonnet-4.6",
    env: byAddress,
  },
  { name: "DeepSeek", protocol: chat.deepseek, model: "deepseek/deepseek-v4-pro", env: byName("DEEPSEEK") },
  { name: "DeepSeek by address", protocol: chat.deepseek, model: "deepseek-v4-pro", env: byAddress },
  { name: "Kimi", protocol: chat.kimi, model: "moonshotai/kimi-k2.6", env: byName("MOONSHOT") },
  { name: "Z.ai", protocol: chat.zai, model: "zai/glm-5.3", env: byName("ZAI") },
  { name: "Mistral", protocol: chat.mistral, model: "mistral/mistral-large-latest", env: byName("MISTRAL") },
  { name: "Gemini by address", protocol: chat.geminiChat, model: "gemini-3-flash-preview", env: byAddress },
  {
    name: "Ollama",
    protocol: chat.ollama(131_072),
    model: "ollama/qwen3:8b",
    env: byName("OLLAMA", ""),
    isUnpriced: true,
    hasNoCacheCount: true,
  },
  { name: "vLLM", protocol: chat.vllm, model: "Qwen/Qwen3-32B", env: byAddress, isUnpriced: true },
  {
    name: "Azure",
    protocol: chat.azure,
    model: "mine",
    env: byName("OPENAI", "/openai/deployments/mine?api-version=2025-04-01"),
    isUnpriced: true,
  },
];
