import { expect, onTestFinished, test, vi } from "vitest";
import { httpModels } from "../../extension/cli/httpModels";
import { chunk, modelServer, never, refuse, say } from "../support/modelServer";
import { rig, until } from "./rig";

const hello = { messages: [{ role: "user", text: "hello" }], tools: [] };
const stream = (...chunks) => ({
  raw: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(chunks.join("")),
});

async function connect(model, env = {}) {
  const server = await modelServer(model);
  onTestFinished(server.close);
  const models = httpModels({ ...server.env, ...env });
  const port = await models.open("scripted");
  return {
    server,
    models,
    send: (signal = new AbortController().signal) => port.send(hello, signal, () => {}),
  };
}

test("opening sends nothing, and a server with no key gets no Authorization header", async () => {
  const { server, models, send } = await connect(() => say("hi"), { OPENAI_API_KEY: "" });
  expect(server.requests).toEqual([]);
  expect(await send()).toEqual({ text: "hi", toolCalls: [], usage: { inputTokens: 90, outputTokens: 10 } });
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
  [{ OPENAI_BASE_URL: "localhost:8080" }, /OPENAI_BASE_URL must be/],
  [{ OPENAI_API_KEY: "sk-“quoted”" }, /OPENAI_API_KEY has a character/],
  [{ OPENAI_API_KEY: "sk-x", DWF_CONTEXT_TOKENS: "lots" }, /DWF_CONTEXT_TOKENS/],
])("the environment %j is refused before any request", async (env, message) => {
  await expect(httpModels(env).open("any")).rejects.toThrow(message);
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
  await send();
  const dispatch = vi.spyOn(globalThis[Symbol.for("undici.globalDispatcher.1")], "dispatch");
  onTestFinished(() => dispatch.mockRestore());
  await send();
  expect(dispatch.mock.calls[0][0]).toMatchObject({ headersTimeout: 0, bodyTimeout: 0 });
});
