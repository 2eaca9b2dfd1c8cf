export interface Provider {
  /** The start of its models' ids, as in `anthropic/claude-sonnet-4-6`. */
  id: string;
  name: string;
  baseUrl: string;
  /** The first that is set wins. A provider with none needs no key. */
  keyVariables: string[];
  urlVariables: string[];
}

const provider = (id: string, name: string, baseUrl: string, prefix: string): Provider => ({
  id,
  name,
  baseUrl,
  keyVariables: [`${prefix}_API_KEY`],
  urlVariables: [`${prefix}_BASE_URL`],
});

export const PROVIDERS: Provider[] = [
  provider("anthropic", "Anthropic", "https://api.anthropic.com", "ANTHROPIC"),
  provider("openai", "OpenAI", "https://api.openai.com/v1", "OPENAI"),
  {
    id: "google",
    name: "Google Gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    urlVariables: ["GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"],
  },
  provider("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER"),
  provider("deepseek", "DeepSeek", "https://api.deepseek.com", "DEEPSEEK"),
  provider("zai", "Z.ai", "https://api.z.ai/api/coding/paas/v4", "ZAI"),
  provider("moonshotai", "Moonshot Kimi", "https://api.moonshot.ai/v1", "MOONSHOT"),
  provider("mistral", "Mistral", "https://api.mistral.ai", "MISTRAL"),
  {
    id: "ollama",
    name: "Ollama",
    baseUrl: "http://127.0.0.1:11434",
    keyVariables: [],
    urlVariables: ["OLLAMA_BASE_URL", "OLLAMA_HOST"],
  },
];

/** No command is given these, and their values are blotted out of whatever is recorded. */
export const KEY_VARIABLES = [
  ...PROVIDERS.flatMap(({ keyVariables }) => keyVariables),
  ...["ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_API_KEY", "OLLAMA_API_KEY"],
];
