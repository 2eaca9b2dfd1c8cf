import type OpenAI from "openai";
import { messageOf } from "../base/errors";
import { type ModelCatalog, ModelFault, type ModelInfo, type ModelRequest } from "../protocol/model";
import { faultOf } from "./httpFaults";
import { readReply } from "./httpReply";
import { requestBody } from "./httpRequest";

const DEFAULT_BASE_URL = "https://api.openai.com/v1";
/** The protocol has no way to ask. A subagent that meets a smaller window learns it from the refusal. */
const DEFAULT_CONTEXT_TOKENS = 128_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Where Node's `fetch` keeps its connection pool, for libraries to share. */
const SHARED_POOL = Symbol.for("undici.globalDispatcher.1");

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** `fetch` would give up after five silent minutes, and a paid request would pass for a network fault. */
const patient: Dispatcher = {
  dispatch: (options, handler) =>
    (Reflect.get(globalThis, SHARED_POOL) as Dispatcher).dispatch(
      { ...options, headersTimeout: 0, bodyTimeout: 0 },
      handler,
    ),
};

function withoutApiKey(text: string, apiKey: string): string {
  const blot = "[API key]";
  if (apiKey.length >= 16) return text.replaceAll(apiKey, blot);
  // Local servers take a placeholder such as "ollama", which is no secret and may be in the code too.
  if (!apiKey.startsWith("sk-")) return text;
  // A short key can be part of a word: "sk-test" is in "task-test".
  return text.replaceAll(apiKey, (_, at: number) =>
    /\w/.test(text.charAt(at - 1) + text.charAt(at + apiKey.length)) ? apiKey : blot,
  );
}

/** The models of any chat-completions server. */
export function httpModels(env: NodeJS.ProcessEnv): ModelCatalog {
  const baseURL = env.OPENAI_BASE_URL?.trim() || DEFAULT_BASE_URL;
  const apiKey = env.OPENAI_API_KEY?.trim() ?? "";
  const conceal = (text: string) => withoutApiKey(text, apiKey);
  let client: Promise<OpenAI> | undefined;
  let asksForUsage = true;

  async function connect(): Promise<OpenAI> {
    const { OpenAI } = await import("openai");
    class Client extends OpenAI {
      /** The library drops a refusal's words unless they are under `error`, where not all servers put them. */
      protected override makeStatusError(
        status: number,
        body: object,
        text: string | undefined,
        headers: Headers,
      ) {
        const [first] = [body].flat() as ({ error?: unknown } | undefined)[];
        return super.makeStatusError(status, { error: first?.error ?? first }, text, headers);
      }
    }
    // The library insists on a key, so without one it is told to leave the header out.
    const credentials = apiKey ? { apiKey } : { apiKey: "none", defaultHeaders: { Authorization: null } };
    const patience = { timeout: LONGEST_TIMER_MS, fetchOptions: { dispatcher: patient } as object };
    return new Client({ baseURL, ...credentials, ...patience, maxRetries: 0, logLevel: "off" });
  }

  function serverOrigin(): string {
    const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username) {
      throw new ModelFault(
        "missingModel",
        "OPENAI_BASE_URL must be an address such as http://localhost:8080/v1.",
      );
    }
    if (!apiKey && baseURL === DEFAULT_BASE_URL) {
      throw new ModelFault(
        "signIn",
        "Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a server that needs no key.",
      );
    }
    if (/[^ -~]/.test(apiKey))
      throw new ModelFault("signIn", "OPENAI_API_KEY has a character that no key has.");
    return url.origin;
  }

  function describe(id: string): ModelInfo {
    const maxInputTokens = Number(env.DWF_CONTEXT_TOKENS || DEFAULT_CONTEXT_TOKENS);
    if (!(maxInputTokens >= 1))
      throw new ModelFault("missingModel", "DWF_CONTEXT_TOKENS must be a number of tokens.");
    return { id, name: id, provider: serverOrigin(), maxInputTokens };
  }

  async function withClient<T>(work: (client: OpenAI) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const origin = serverOrigin();
    try {
      return await work(await (client ??= connect()));
    } catch (error) {
      signal?.throwIfAborted();
      const { kind, message, retryAfterMs } = faultOf(error, origin);
      throw new ModelFault(kind, conceal(message).slice(0, 1000), retryAfterMs);
    }
  }

  async function post(
    openai: OpenAI,
    model: string,
    request: ModelRequest,
    signal: AbortSignal,
  ): Promise<Response> {
    const body = requestBody(model, request, asksForUsage);
    try {
      return await openai.chat.completions.create(body, { signal }).asResponse();
    } catch (error) {
      // A strict server refuses the fields that it does not know.
      if (!body.stream_options || !/stream_options|include_usage/.test(messageOf(error))) throw error;
      asksForUsage = false;
      return post(openai, model, request, signal);
    }
  }

  return {
    conceal,
    list: () =>
      withClient(async ({ models }) =>
        (await models.list({ timeout: 10_000 })).data.map(({ id }) => describe(id)),
      ),
    open: (id) =>
      Promise.resolve().then(() => ({
        ...describe(id),
        send: (request, signal, onActivity) =>
          withClient(
            async (openai) => readReply(await post(openai, id, request, signal), onActivity),
            signal,
          ),
      })),
  };
}
