// A priced provider with a prompt cache, in two kinds: chat completions with an automatic prefix cache, and
// Anthropic's protocol, which stores a prefix only at a mark. Either can be read once its reply is out.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "../../support/providers/anthropic.mjs";
import { sse } from "../../support/providers/server.mjs";

export const PRICE = { input: 1, stored: 1.25, cached: 0.1, output: 5 };
export const BYTES_PER_TOKEN = 4;
const REPLY_MS = 500;
const BLOCK_BYTES = 128 * BYTES_PER_TOKEN;
const LEAST_CACHED_BYTES = 1024 * BYTES_PER_TOKEN;

const blocksOf = (content = []) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
const tokens = (bytes) => Math.ceil(bytes / BYTES_PER_TOKEN);

/** For each: a request's tools, its number of tool results, the pieces of its prompt, and a reply's stream. */
const KINDS = {
  automatic: {
    tools: ({ tools = [] }) => tools.map((tool) => tool.function.name),
    results: ({ messages }) => messages.filter(({ role }) => role === "tool").length,
    pieces({ tools = [], messages }) {
      const texts = (JSON.stringify(tools) + JSON.stringify(messages)).match(
        new RegExp(`[^]{1,${BLOCK_BYTES}}`, "g"),
      );
      return texts.map((text) => ({ text, isStored: text.length === BLOCK_BYTES }));
    },
    stream({ text, calls }, { model }, { total, read, output }) {
      const tool_calls = calls.map(({ tool: name, json }, index) => ({
        ...{ index, id: `call_${randomUUID().slice(0, 8)}`, type: "function" },
        function: { name, arguments: json },
      }));
      const delta = { role: "assistant", ...(text ? { content: text } : { tool_calls }) };
      const usage = { prompt_tokens: total, completion_tokens: output, total_tokens: total + output };
      const chunks = [
        { choices: [{ index: 0, delta }] },
        { choices: [{ index: 0, delta: {}, finish_reason: text ? "stop" : "tool_calls" }] },
        { choices: [], usage: { ...usage, prompt_tokens_details: { cached_tokens: read } } },
      ];
      return `${sse(chunks.map((chunk) => ({ id: "chat", object: "chat.completion.chunk", model, ...chunk })))}data: [DONE]\n\n`;
    },
  },
  anthropic: {
    chargesForStoring: true,
    tools: ({ tools = [] }) => tools.map(({ name }) => name),
    results: ({ messages }) =>
      messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type === "tool_result")
        .length,
    pieces: ({ tools = [], system, messages }) =>
      [...tools, ...blocksOf(system), ...messages.flatMap(({ content }) => blocksOf(content))].map(
        ({ cache_control, ...block }) => ({ text: JSON.stringify(block), isStored: Boolean(cache_control) }),
      ),
    stream: (reply, body, counts) =>
      anthropic.write({ ...reply, serial: randomUUID().slice(0, 8) }, body, () => counts),
  },
};

function lookUp(pieces, cache) {
  const hash = createHash("sha1");
  const toStore = [];
  let [total, read, stored] = [0, 0, 0];
  for (const { text, isStored } of pieces) {
    const prefix = hash.update(text).copy().digest("hex");
    if ((total += text.length) < LEAST_CACHED_BYTES) continue;
    if (cache.has(prefix)) read = total;
    if (isStored) [stored] = [total, toStore.push(prefix)];
  }
  return { toStore, total: tokens(total), read: tokens(read), written: tokens(Math.max(0, stored - read)) };
}

/**
 * `model` gets `{ text, tools, results }` and gives `{ call?: [name, input], conversation? }`. With no
 * conversation, the request is not a subagent's, and is not counted.
 */
export async function pricedProvider(kindName, model) {
  const kind = KINDS[kindName];
  let cache, lengths;
  const server = http.createServer(async (request, response) => {
    if (request.method !== "POST") return response.end('{"object":"list","data":[]}');
    const body = await json(request);
    const pieces = kind.pieces(body);
    const text = pieces.map((piece) => piece.text).join("");
    const { call, conversation } = model({ text, tools: kind.tools(body), results: kind.results(body) });
    const counts = { ...lookUp(pieces, cache), output: tokens(JSON.stringify(call ?? "").length) };
    if (conversation) {
      await sleep(REPLY_MS);
      for (const prefix of counts.toStore) cache.add(prefix);
      bill(conversation, counts);
    }
    const reply = call
      ? { text: "", calls: [{ tool: call[0], json: JSON.stringify(call[1]) }] }
      : { text: "Done.", calls: [] };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(kind.stream(reply, body, counts));
  });

  function bill(conversation, { total, read, written, output }) {
    const { spent } = self;
    const stored = kind.chargesForStoring ? written : 0;
    spent.requests++;
    spent.cost +=
      (total - read - stored) * PRICE.input +
      stored * PRICE.stored +
      read * PRICE.cached +
      output * PRICE.output;
    if (lengths.has(conversation))
      spent.leastHit = Math.min(spent.leastHit, read / lengths.get(conversation));
    lengths.set(conversation, total);
  }

  await once(server.listen(0, "127.0.0.1"), "listening");
  const self = {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Empties the cache too, as the time between two runs would. */
    reset() {
      [cache, lengths] = [new Set(), new Map()];
      self.spent = { requests: 0, cost: 0, leastHit: 1 };
    },
    close: () => server.close().closeAllConnections(),
  };
  return self;
}
