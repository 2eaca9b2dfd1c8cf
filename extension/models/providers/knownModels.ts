// What the library knows of each model: its protocol, quirks, context size and price.
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ModelInfo } from "../../protocol/model";
import type { Connection } from "./connection";
import * as library from "./providerLibrary";

export type LibraryModel = Model<Api>;

export const CHAT_COMPLETIONS = "openai-completions";
/** The protocol has no way to ask. A subagent that meets a smaller window learns it from the refusal. */
const ASSUMED_CONTEXT_TOKENS = 128_000;
const NO_PRICE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const MAKERS: Record<string, Record<string, LibraryModel>> = {
  anthropic: library.ANTHROPIC_MODELS,
  openai: library.OPENAI_MODELS,
  google: library.GOOGLE_MODELS,
  deepseek: library.DEEPSEEK_MODELS,
  zai: library.ZAI_MODELS,
  moonshotai: library.MOONSHOTAI_MODELS,
  mistral: library.MISTRAL_MODELS,
};

/** The providers that do not speak chat completions, and the path that the library expects of each. */
const OWN_PROTOCOLS: Record<string, { api: Api; address: (base: string) => string }> = {
  anthropic: { api: "anthropic-messages", address: (base) => base.replace(/\/v1$/, "") },
  openai: { api: "openai-responses", address: (base) => base },
  google: {
    api: "google-generative-ai",
    address: (base) => base.replace(/(\/v1\w*)?(\/openai)?$/, (_, version: string = "/v1beta") => version),
  },
  mistral: { api: "mistral-conversations", address: (base) => base.replace(/\/v1$/, "") },
};

/** Empty for a server that has to be asked. */
export async function modelsKnownAt({ providerId = "" }: Connection): Promise<LibraryModel[]> {
  if (providerId !== "openrouter") return Object.values(MAKERS[providerId] ?? {});
  return Object.values((await import("@earendil-works/pi-ai/providers/openrouter.models")).OPENROUTER_MODELS);
}

/** A gateway passes a maker's model on under its own id, or as `maker/id`. */
function modelBehindGateway(id: string): LibraryModel | undefined {
  const [, maker, name = id] = /^([^/]+)\/(.+)$/.exec(id) ?? [];
  const ids = [name, name.replaceAll(".", "-")];
  return Object.values(MAKERS)
    .flatMap((models) => Object.values(models))
    .find((model) => ids.includes(model.id) && (maker ?? model.provider) === model.provider);
}

/** The address without its query, which the transport adds to each request. */
export function addressOf({ providerId = "", baseUrl }: Connection): string {
  const { origin, pathname } = new URL(baseUrl);
  const base = origin + pathname.replace(/\/+$/, "");
  if (providerId === "ollama") return base.replace(/(\/v1)?$/, "/v1");
  return OWN_PROTOCOLS[providerId]?.address(base) ?? base;
}

/** `listedContext` is the context size that the server itself gave, if it has been asked. */
export async function describeModel(
  connection: Connection,
  id: string,
  listedContext?: number,
): Promise<LibraryModel> {
  const { providerId, contextTokens } = connection;
  const own = (await modelsKnownAt(connection)).find((model) => model.id === id);
  const known = own ?? (providerId ? undefined : modelBehindGateway(id));
  const api = OWN_PROTOCOLS[providerId ?? ""]?.api ?? CHAT_COMPLETIONS;
  const model: LibraryModel = {
    name: id,
    // Taken to think, so that an effort is passed on. With none given, nothing about thinking is sent.
    reasoning: true,
    input: ["text"],
    cost: NO_PRICE,
    maxTokens: 0,
    ...known,
    id,
    api,
    provider: providerId ?? "server",
    baseUrl: addressOf(connection),
    contextWindow: contextTokens ?? listedContext ?? known?.contextWindow ?? ASSUMED_CONTEXT_TOKENS,
    // Our tools never change in mid-conversation, so they are declared in the usual way, which gateways know.
    compat: own?.api === api ? { ...own.compat, supportsMidConvoSystemMessages: false } : undefined,
  };
  if (api !== CHAT_COMPLETIONS) return model;
  const compat = {
    // Only the fields that every server takes, unless the library knows this one better.
    ...{ supportsStore: false, maxTokensField: "max_tokens" as const },
    // Claude caches nothing unless it is told where, through a gateway too.
    ...(id.includes("claude") && { cacheControlFormat: "anthropic" as const }),
  };
  return { ...model, compat: { ...compat, ...model.compat } };
}

export function infoOf(id: string, { name, baseUrl, contextWindow, cost, input }: LibraryModel): ModelInfo {
  // The library gives zero, or less, for a price that it does not know.
  const isPriced = cost.input > 0 || cost.output > 0;
  return {
    id,
    name,
    provider: new URL(baseUrl).origin,
    maxInputTokens: contextWindow,
    ...(input.includes("image") && { seesImages: true }),
    price: isPriced ? { input: cost.input, cached: cost.cacheRead, output: cost.output } : undefined,
  };
}
