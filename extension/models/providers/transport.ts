// Every HTTP request to a provider goes through here, the library's too.
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { type Json, parseJson } from "../../base/json";
import { ModelFault } from "../../protocol/model";
import type { Connection } from "./connection";
import { EnvHttpProxyAgent, Pool } from "./providerLibrary";
import { ProviderRefusal } from "./refusals";

const MAX_ERROR_BYTES = 64 * 1024;
const MAX_LISTING_BYTES = 32 * 2 ** 20;
const LISTING_TIMEOUT_MS = 10_000;

let dispatcher: unknown;

/** Rejects with a `ModelFault` unless the server accepts the request. */
export async function fetchFrom(connection: Connection, address: string | URL, init: RequestInit) {
  const { origin, searchParams } = new URL(connection.baseUrl);
  const url = new URL(address);
  for (const [name, value] of searchParams) url.searchParams.set(name, value);
  const headers = new Headers(init.headers);
  // The library insists on a key, so it is given a stand-in where there is none.
  if (!connection.key)
    for (const name of ["authorization", "x-api-key", "x-goog-api-key"]) headers.delete(name);
  // Azure takes a key under a name of its own.
  else if (searchParams.has("api-version")) headers.set("api-key", connection.key);
  // On a redirect to another server, fetch drops an Authorization header, but a key under any other name goes along.
  const redirect = [...headers.keys()].some((name) => name.endsWith("api-key")) ? "manual" : "follow";
  dispatcher ??= new EnvHttpProxyAgent({
    httpProxy: proxyIn("HTTP_PROXY"),
    httpsProxy: proxyIn("HTTPS_PROXY"),
    // Proxies commonly open a tunnel only for HTTPS.
    proxyTunnel: false,
    // With no time limits of its own: a model may think for longer, and the requester watches for silence.
    factory: (server, options) => new Pool(server, { ...options, headersTimeout: 0, bodyTimeout: 0 }),
  });
  const response = await fetch(url, { ...init, headers, redirect, dispatcher } as RequestInit).catch(
    (error: unknown) => {
      throw new ModelFault("network", t("No answer from {0}: {1}", origin, messageOf(rootCause(error))));
    },
  );
  if (!response.ok)
    throw new ProviderRefusal(
      origin,
      await startOf(response, MAX_ERROR_BYTES),
      response.status,
      response.headers,
    );
  return response;
}

/** Empty if there is none. As for other programs, it may be a bare host and port. */
function proxyIn(variable: string): string {
  const given = process.env[variable.toLowerCase()]?.trim() || process.env[variable]?.trim();
  if (!given) return "";
  const address = given.includes("://") ? given : `http://${given}`;
  if (URL.canParse(address)) return address;
  const problem = t("It must be an address such as http://proxy:3128.");
  throw new ModelFault("missingModel", `${variable}: ${problem}`);
}

export async function getJson(connection: Connection, url: string): Promise<Json | undefined> {
  const headers = { authorization: `Bearer ${connection.key}` };
  const response = await fetchFrom(connection, url, {
    headers,
    signal: AbortSignal.timeout(LISTING_TIMEOUT_MS),
  });
  return parseJson(await startOf(response, MAX_LISTING_BYTES));
}

export function bytesOf({ body }: Response): AsyncIterable<Uint8Array> | Uint8Array[] {
  return body ?? [];
}

async function startOf(response: Response, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  try {
    for await (const chunk of bytesOf(response)) {
      chunks.push(chunk);
      if ((maxBytes -= chunk.length) <= 0) break;
    }
  } catch {
    // What came before the break still says something.
  }
  return Buffer.concat(chunks).toString();
}

export function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return error.errors[0];
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
