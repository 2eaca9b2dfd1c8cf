import { Client } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import { chunk, modelServer, never, refuse, say } from "../support/modelServer";
import { rig, until } from "../agent/rig";

const hello = { messages: [{ role: "user", text: "hello" }], tools: [] };
const stream = (...chunks) => ({
  raw: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(chunks.join("")),
});

const json = (status, body) => ({
  raw: (response) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
});
const DONE = "data: [DONE]\n\n";

async function connect(model, env = {}) {
  const server = await modelServer(model);
  onTestFinished(server.close);
  const models = modelsFromEnv({ ...server.env, ...env });
  const onActivity = vi.fn();
  const port = await models.open("scripted");
  return {
    server,
    models,
    onActivity,
    send: (signal = new AbortController().signal) => port.send(hello, signal, onActivity),
  };
}

test("opening sends nothing, and a server with no key gets no Authorization header", async () => {
  const { server, models, send } = await connect(() => say("hi"), { OPENAI_API_KEY: "" });
  expect(server.requests).toEqual([]);
  expect(await send()).toEqual({
    text: "hi",
    toolCalls: [],
    usage: { inputTokens: 90, cachedTokens: 0, outputTokens: 10 },
  });
  expect(server.requests[0].headers.authorization).toBeUndefined();
  expect(await models.list()).toMatchObject([{ id: "scripted" }]);
});

test.each([
  [refuse(429, "rate_limit_exceeded", { "retry-after": "7" }), { kind: "throttled", retryAfterMs: 7000 }],
  [refuse(429, "You exceeded your current quota of requests per minute"), { kind: "throttled" }],
  [refuse(429, "insufficient_quota"), { kind: "quota" }],
  [refuse(402, "pay"), { kind: "quota" }],
  [refuse(400, "Your credit balance is too low"), { kind: "quota" }],
  [
    refuse(401, "Wrong key: sk-scripted"),
    { kind: "signIn", message: expect.stringContaining("key: [API key]") },
  ],
  [refuse(404, "model_not_found"), { kind: "missingModel" }],
  [refuse(400, "This model's maximum context length is 8192 tokens"), { kind: "contextLimit" }],
  [refuse(429, "Request too large for this model"), { kind: "contextLimit" }],
  [
    json(400, { object: "error", message: "This model's maximum context length is 4096" }),
    { kind: "contextLimit" },
  ],
  [json(400, [{ error: { code: 400, message: "API key not valid." } }]), { kind: "signIn" }],
  [
    json(422, { detail: "no such field" }),
    { kind: "badRequest", message: expect.stringContaining("no such field") },
  ],
  [json(400, { error: "tiny:1b does not support tools" }), { kind: "missingModel" }],
  [json(200, { error: { message: "Insufficient credits", code: 402 } }), { kind: "quota" }],
  [json(200, { status: "ok" }), { kind: "missingModel" }],
  [{ raw: (response) => response.writeHead(502).end("<h1>Bad Gateway</h1>") }, { kind: "overloaded" }],
  [stream(chunk({ content: "half" }, "insufficient_system_resource"), DONE), { kind: "network" }],
  [refuse(429, "Quota exceeded: input token count limit per model per minute"), { kind: "throttled" }],
  [refuse(400, "The input token count (9000) exceeds the maximum"), { kind: "contextLimit" }],
  [
    refuse(403, 'This model requires moderation. Your input was flagged for "violence"'),
    { kind: "filtered" },
  ],
  [refuse(529, "busy"), { kind: "overloaded" }],
  [refuse(422, "odd"), { kind: "badRequest" }],
  [stream(`data: {"error":{"message":"slow down","code":429}}\n\n`), { kind: "throttled" }],
  [stream(chunk({ content: "cut" })), { kind: "network" }],
  [
    { raw: (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>") },
    { kind: "missingModel" },
  ],
])("fault %# is classified after one request", async (reply, fault) => {
  const { server, send } = await connect(() => reply);
  await expect(send()).rejects.toMatchObject(fault);
  expect(server.requests).toHaveLength(1);
});

test.each([
  [{}, /Set OPENAI_API_KEY/],
  [{ OPENAI_BASE_URL: "localhost:8080" }, /OPENAI_BASE_URL: It must be/],
  [{ OPENAI_API_KEY: "sk-“quoted”" }, /OPENAI_API_KEY: It has a character/],
  [{ OPENAI_API_KEY: "sk-x", DWF_CONTEXT_TOKENS: "lots" }, /DWF_CONTEXT_TOKENS/],
])("the environment %j is refused before any request", async (env, message) => {
  await expect(modelsFromEnv(env).open("any")).rejects.toThrow(message);
});

test.each([
  ["k3y-abc123", "[API key]"],
  ["not-needed", "not-needed"],
  ["12345678", "12345678"],
])("the short key %s is shown as %s", (key, shown) => {
  expect(modelsFromEnv({ ZAI_API_KEY: key }).conceal(`Wrong key: ${key}.`)).toBe(`Wrong key: ${shown}.`);
});

const whole = (path, more = {}) => ({
  ...more,
  function: { name: "read_file", arguments: `{"path":"${path}"}` },
});
const reads = (...paths) => ({
  toolCalls: paths.map((path) => ({ name: "read_file", json: `{"path":"${path}"}` })),
});
const writing = (text, then) => ({
  raw: (response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write(text, () => then?.(response)),
});
const hi = { text: "hi" };

test.each([
  [
    "no stream",
    json(200, { choices: [{ message: { content: "hi", tool_calls: [whole("a"), whole("b")] } }] }),
    { ...hi, ...reads("a", "b") },
  ],
  [
    "a stream labelled as JSON",
    {
      raw: (response) =>
        response.setHeader("content-type", "application/json").end(chunk({ content: "hi" }, "stop")),
    },
    hi,
  ],
  ["no finish reason", stream(chunk({ content: "hi" }), DONE), hi],
  [
    "an empty reason after the real one",
    stream(chunk({ content: "hi" }, "length"), chunk({}, "")),
    { truncated: true },
  ],
  ["a connection left open", writing(chunk({ content: "hi" }, "stop") + DONE), hi],
  [
    "a hang-up before the usage",
    writing(chunk({ content: "hi" }, "stop"), (response) => response.socket.end()),
    hi,
  ],
  [
    "pings, comments and CRLF",
    stream(
      ": wait\n\nevent: ping\ndata: ping\n\ndata:\n\ndata: null\n\n",
      chunk({ content: "hi" }, "stop").replaceAll("\n", "\r\n"),
    ),
    hi,
  ],
  [
    "content in parts",
    stream(chunk({ content: [{ type: "thinking" }, { type: "text", text: "hi" }] }, "stop")),
    hi,
  ],
  [
    "thinking in the text",
    stream(chunk({ content: "<think>Hm.</th" }), chunk({ content: "ink>\n\nhi" }, "stop")),
    hi,
  ],
  [
    "thinking in the text that was cut",
    stream(chunk({ content: "<think>Hm" }, "length")),
    { text: "", truncated: true },
  ],
  [
    "arguments as an object",
    stream(chunk({ tool_calls: [{ function: { name: "read_file", arguments: { path: "a" } } }] }, "stop")),
    reads("a"),
  ],
  [
    "calls with no id or index",
    stream(chunk({ tool_calls: [whole("a", { id: "" }), whole("b", { id: "" })] }, "stop")),
    reads("a", "b"),
  ],
  [
    "the name in every piece",
    stream(
      ...['{"path"', ':"a"}', ""].map((piece) =>
        chunk({ tool_calls: [{ index: 0, function: { name: "read_file", arguments: piece } }] }),
      ),
      DONE,
    ),
    reads("a"),
  ],
])("a reply with %s is read", async (_, reply, expected) => {
  const { send, onActivity } = await connect(() => reply);
  expect(await send()).toMatchObject(expected);
  expect(onActivity).toHaveBeenCalled();
});

test("a server that refuses stream_options is not sent them again", async () => {
  const strict = json(422, { detail: [{ type: "extra_forbidden", loc: ["body", "stream_options"] }] });
  const { server, send } = await connect(({ body }) => (body.stream_options ? strict : say("hi")));
  expect([await send(), await send(), server.requests.length]).toMatchObject([hi, hi, 3]);
});

test("cancelling rejects with the signal's reason", async () => {
  const { server, send } = await connect(never);
  const stop = new AbortController();
  const sent = send(stop.signal);
  await until(() => server.requests.length);
  stop.abort(new Error("enough"));
  await expect(sent).rejects.toThrow("enough");
});

test("calls that share an index stay apart, and what a provider attaches to them goes back", async () => {
  const piece = (id) => ({
    index: 0,
    id,
    function: { name: "list_files", arguments: '{"pattern":"*"}' },
    extra_content: { signature: id },
  });
  const calls = stream(
    chunk({ reasoning_content: "Hm." }),
    chunk({ tool_calls: [piece("a"), piece("b")] }, "stop"),
  );
  const r = await rig(({ results }) => (results.length > 0 ? say("done") : calls));
  await r.value("go");
  expect(r.server.requests[1].body.messages[2]).toMatchObject({
    reasoning_content: "Hm.",
    tool_calls: [{ extra_content: { signature: "a" } }, { extra_content: { signature: "b" } }],
  });
});

test("the time-outs of fetch never cut a silent request short", async () => {
  const { send } = await connect(() => say("hi"));
  const dispatch = vi.spyOn(Client.prototype, "dispatch");
  onTestFinished(() => dispatch.mockRestore());
  await send();
  const [client] = dispatch.mock.contexts;
  const limits = Object.getOwnPropertySymbols(client).filter((key) =>
    /^(headers|body) timeout$/.test(key.description),
  );
  expect(limits.map((key) => client[key])).toEqual([0, 0]);
});
