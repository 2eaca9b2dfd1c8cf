import { t } from "@vscode/l10n";
import { ModelFault } from "../../protocol/model";
import { type Provider, PROVIDERS } from "../../protocol/providers";

/** Where requests go, and the key that goes with them. The two are only ever set together. */
export interface Connection {
  /** What its models' ids start with, before the slash. Empty for the server that takes every id. */
  name: string;
  /** Absent for a chat-completions server that we know nothing about. */
  providerId?: string;
  baseUrl: string;
  key: string;
  /** The environment variables that it came from, for messages. Absent if it was added in the editor. */
  variables?: { key: string; url: string };
  /** The models' context size, if the user has set it. */
  contextTokens?: number;
}

const OLLAMA_PORT = 11434;

/** With `OPENAI_BASE_URL`, that server alone. Otherwise every provider, whether or not its key is set. */
export function connectionsFromEnv(env: NodeJS.ProcessEnv): Connection[] {
  const contextTokens = env.DWF_CONTEXT_TOKENS ? Number(env.DWF_CONTEXT_TOKENS) : undefined;
  const connectionTo = ({ id, baseUrl, keyVariables, urlVariables }: Provider): Connection => {
    const chosen = (names: string[]) => names.find((name) => env[name]?.trim()) ?? names[0] ?? "";
    const variables = { key: chosen(keyVariables), url: chosen(urlVariables) };
    const given = env[variables.url]?.trim();
    return {
      name: id,
      providerId: id,
      baseUrl: given && id === "ollama" ? ollamaAddress(given) : given || baseUrl,
      key: env[variables.key]?.trim() ?? "",
      variables,
      contextTokens,
    };
  };
  const all = PROVIDERS.map(connectionTo);
  if (!env.OPENAI_BASE_URL?.trim()) return all;
  const server = all.find(({ name }) => name === "openai")!;
  return [{ ...server, name: "", providerId: providerAt(server.baseUrl)?.id }];
}

/** `OLLAMA_HOST` may be a bare host, or the address that the server listens on. */
function ollamaAddress(host: string): string {
  const address = host.includes("://")
    ? host
    : `http://${host}${/:\d+$/.test(host) ? "" : `:${OLLAMA_PORT}`}`;
  return address.replace("//0.0.0.0", "//127.0.0.1");
}

/** The provider whose own server this is, so that it is spoken to in its own protocol. */
export function providerAt(baseUrl: string): Provider | undefined {
  const host = URL.canParse(baseUrl) && new URL(baseUrl).host;
  return PROVIDERS.find((provider) => new URL(provider.baseUrl).host === host);
}

/** A provider's own server always wants a key. One at another address may not. */
export function lacksKey({ key, baseUrl }: Connection): boolean {
  return !key && (providerAt(baseUrl)?.keyVariables.length ?? 0) > 0;
}

export function addressProblem(baseUrl: string): string | undefined {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return undefined;
  return t("It must be an address such as http://localhost:8080/v1.");
}

export function keyProblem(key: string): string | undefined {
  if (/[^ -~]/.test(key)) return t("It has a character that no key has.");
  // The library would pass itself off as Anthropic's own program in order to use one.
  return key.includes("sk-ant-oat") ? t("It is a subscription's token. Use an API key.") : undefined;
}

/** Throws what is wrong with the connection, before anything is sent. */
export function checkConnection(connection: Connection): void {
  const {
    baseUrl,
    key,
    contextTokens = 1,
    variables = { key: t("The key"), url: t("The address") },
  } = connection;
  const [wrongAddress, wrongKey] = [addressProblem(baseUrl), keyProblem(key)];
  if (wrongAddress) throw new ModelFault("missingModel", `${variables.url}: ${wrongAddress}`);
  if (wrongKey) throw new ModelFault("signIn", `${variables.key}: ${wrongKey}`);
  if (lacksKey(connection))
    throw new ModelFault(
      "signIn",
      t("Set {0}, or set {1} to a server that needs no key.", variables.key, variables.url),
    );
  if (!(contextTokens >= 1))
    throw new ModelFault("missingModel", t("DWF_CONTEXT_TOKENS must be a number of tokens."));
}

export function withoutKeys(text: string, keys: string[]): string {
  return keys.reduce(withoutKey, text);
}

function withoutKey(text: string, key: string): string {
  const blot = "[API key]";
  if (key.length >= 16) return text.replaceAll(key, blot);
  // Local servers take a placeholder such as "ollama", which is no secret and may be in the code too.
  if (!key.startsWith("sk-") && !(key.length >= 8 && /\d/.test(key) && /\D/.test(key))) return text;
  // A short key can be part of a word: "sk-test" is in "task-test".
  return text.replaceAll(key, (_, at: number) =>
    /\w/.test(text.charAt(at - 1) + text.charAt(at + key.length)) ? key : blot,
  );
}
