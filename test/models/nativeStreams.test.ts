// Streams in the providers' own protocols that are no ordinary reply.
import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ProviderModels } from "../../extension/models/providers/catalog";

const events = (...list) =>
  list.map((each) => `${each.type ? `event: ${each.type}\n` : ""}data: ${JSON.stringify(each)}\n\n`).join("");

/** Unless `ends`, the connection is still open when the client has read `body`, as over a real network. */
async function send(name, body, ends = true) {
  const server = http.createServer((_, response) => response[ends ? "end" : "write"](body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const model = await new ProviderModels([{ name, providerId: name, baseUrl, key: "" }]).open(`${name}/m`);
  return model.send(
    { messages: [{ role: "user", text: "hi" }], tools: [] },
    new AbortController().signal,
    () => {},
  );
}

const failed = (code, message) => ({
  type: "response.failed",
  response: { status: "failed", error: { code, message } },
});

test.each([
  [
    "openai",
    { type: "error", error: { code: "insufficient_quota", message: "You exceeded your current quota" } },
    "quota",
  ],
  [
    "openai",
    {
      type: "error",
      error: { code: "context_length_exceeded", message: "Your input exceeds the context window" },
    },
    "contextLimit",
  ],
  ["openai", failed("rate_limit_exceeded", "Slow down"), "throttled"],
  ["openai", failed("invalid_prompt", "Not this one"), "badRequest"],
  ["anthropic", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, "overloaded"],
])("an error that opens a stream from %s keeps its cause, and is free: %#", async (name, event, kind) => {
  const message = expect.stringContaining((event.error ?? event.response.error).message);
  for (const ends of [true, false])
    await expect(send(name, events(event), ends)).rejects.toMatchObject({ kind, message, billed: false });
});

test.each(["anthropic", "openai"])("an error from %s in place of a stream keeps its cause", async (name) => {
  const body = JSON.stringify({ error: { type: "authentication_error", message: "No such key" } });
  await expect(send(name, body)).rejects.toMatchObject({ kind: "signIn", billed: false });
});

test("OpenAI's refusal is not an answer", async () => {
  const item = {
    type: "message",
    id: "1",
    role: "assistant",
    content: [{ type: "refusal", refusal: "No." }],
  };
  const body = events(
    { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
    { type: "response.output_item.done", output_index: 0, item },
    {
      type: "response.completed",
      response: { status: "completed", usage: { input_tokens: 9, output_tokens: 2 } },
    },
  );
  await expect(send("openai", body)).rejects.toMatchObject({
    kind: "filtered",
    billed: true,
    usage: { outputTokens: 2 },
  });
});

test("a turn that Claude paused is not a whole answer", async () => {
  const body = events(
    { type: "message_start", message: { usage: { input_tokens: 9 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "Half" } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "pause_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  );
  expect(await send("anthropic", body)).toMatchObject({ truncated: true });
});

test.each([
  { promptTokenCount: "100", candidatesTokenCount: "5", thoughtsTokenCount: "50" },
  { promptTokenCount: 100, candidatesTokenCount: 5, totalTokenCount: 155 },
])("Gemini's thinking is counted once: %j", async (usageMetadata) => {
  const candidates = [{ content: { parts: [{ text: "ok" }] }, finishReason: "STOP" }];
  const { usage } = await send("google", events({ candidates, usageMetadata }));
  expect(usage).toMatchObject({ inputTokens: 100, outputTokens: 55 });
});
