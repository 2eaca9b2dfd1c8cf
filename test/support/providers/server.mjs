// A strict mock of one provider on loopback. A protocol module reads its requests, enforces its rules and writes
// its replies; the test's model sees every provider's conversation in one form.
//
// The model gets `{ tag, results, text, tools, body }` and gives `{ text }`, `{ calls: [{ tool, json }] }`, either
// with `ending: "length" | "filtered"`, or `{ refusal: "overflow" | "quota" | "throttle" }`.
import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

export const KEY = "sk-mock-0123456789abcdefghij";

export class BrokenRule extends Error {}

export function rule(holds, message) {
  if (!holds) throw new BrokenRule(message);
}

export const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** Only the provider can make it, so a client cannot pass without sending back what it was given. */
export const signatureOf = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("base64");

export const sse = (events, nameOf = () => "") =>
  events
    .map((event) => `${nameOf(event) && `event: ${nameOf(event)}\n`}data: ${JSON.stringify(event)}\n\n`)
    .join("");

/** Counts a prompt's tokens as a prefix cache does. A prefix is stored only where `isStored` says. */
function prefixCache() {
  const stored = new Set();
  return (blocks, isStored = () => true) => {
    let [hash, total, read, kept] = ["", 0, 0, 0];
    for (const block of blocks) {
      const content = JSON.stringify(block, (key, value) => (key === "cache_control" ? undefined : value));
      [hash, total] = [signatureOf(hash, content), total + Math.ceil(content.length / 4)];
      if (stored.has(hash)) read = total;
      if (isStored(block)) [kept] = [total, stored.add(hash)];
    }
    return { total, read, written: Math.max(0, kept - read) };
  };
}

/** `turns` are `{ role, text }`, with a turn for each tool result. */
function seenIn({ turns, tools }, body) {
  const tagsIn = ({ role, text }) => (role === "user" ? [...text.matchAll(/<<(.+?)>>/g)] : []);
  const at = turns.findLastIndex((turn) => tagsIn(turn).length > 0);
  return {
    tag: at < 0 ? undefined : tagsIn(turns[at]).at(-1)[1],
    results: turns.filter(({ role }, index) => index > at && role === "tool").map(({ text }) => text),
    text: turns.map(({ text }) => text).join("\n"),
    tools,
    body,
  };
}

export async function providerServer(protocol, model = () => ({ text: "ok" })) {
  const countTokens = prefixCache();
  const sendJson = (response, [status, body, headers]) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, "http://mock");
    if (request.method === "GET") return sendJson(response, protocol.get?.(url.pathname) ?? [404, {}]);
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    if (!protocol.isSignedIn(request.headers)) return sendJson(response, protocol.error(401, "Invalid key"));
    let conversation;
    try {
      conversation = protocol.read(body, url);
    } catch (error) {
      self.violations.push(error instanceof BrokenRule ? error.message : error.stack);
      return sendJson(response, protocol.error(error.status ?? 400, error.message));
    }
    const seen = seenIn(conversation, body);
    self.requests.push(seen);
    const reply = await self.model(seen);
    if (reply.refusal) return sendJson(response, protocol.refusals[reply.refusal]);
    const answer = { text: "", calls: [], ...reply, serial: self.requests.length };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(protocol.write(answer, body, countTokens));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const self = {
    model,
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    /** The rules that requests broke. */
    violations: [],
    close: () => server.close().closeAllConnections(),
  };
  return self;
}
