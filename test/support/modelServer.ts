import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Reply {
  text?: string;
  calls?: { tool: string; json: string; id?: string }[];
  finish?: string;
  /** Null sends none. The default is 90 in and 10 out. */
  usage?: { prompt_tokens: number; completion_tokens: number } | null;
  /** A refusal. */
  status?: number;
  code?: string;
  message?: string;
  headers?: Record<string, string>;
  /** Takes over the response. */
  raw?: (response: http.ServerResponse) => unknown;
}

export interface SeenRequest {
  /** The newest <<tag>> in a user message. */
  tag?: string;
  /** The tool results since that message. */
  results: string[];
  /** Every message's text. */
  text: string;
  tools: { name: string; description: string; parameters: Record<string, unknown> }[];
  body: Body;
  headers: http.IncomingHttpHeaders;
}

interface Message {
  role: string;
  content: string | { text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

interface Body {
  model: string;
  messages: Message[];
  tools?: { function: SeenRequest["tools"][number] }[];
  [option: string]: unknown;
}

export type ScriptedModel = (request: SeenRequest) => Reply | Promise<Reply>;

export const say = (text: string): Reply => ({ text });
export const call = (tool: string, input: unknown): Reply => ({
  calls: [{ tool, json: JSON.stringify(input) }],
});
export const submit = (result: unknown) => call("submit_result", { result });
export const together = (...replies: Reply[]): Reply => ({
  calls: replies.flatMap((each) => each.calls ?? []),
});
export const refuse = (status: number, code: string, headers = {}): Reply => ({ status, code, headers });
export const never = () => new Promise<Reply>(() => {});

/** Gives reply n once n tool results have come back, then says "done". */
export const steps =
  (...replies: (Reply | Promise<Reply>)[]): ScriptedModel =>
  ({ results }) =>
    replies[results.length] ?? say("done");

export const chunk = (delta: unknown, finish_reason: string | null = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

/** A chat-completions server on loopback, as strict as a real one. Reassign `model` at any time. */
export async function modelServer(model: ScriptedModel = () => say("ok")) {
  let served = 0;
  const server = http.createServer(async (request, response) => {
    if (request.method !== "POST") {
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify({ object: "list", data: [{ id: "scripted", object: "model" }] }));
    }
    const body = (await json(request).catch(() => undefined)) as Body | undefined;
    if (!body) return;
    const seen = describe(body, request.headers);
    self.requests.push(seen);
    const fault = faultIn(body.messages);
    respond(response, fault ? { status: 400, message: fault } : await self.model(seen), ++served);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const self = {
    model,
    url,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "sk-scripted", DWF_MODEL: "scripted" },
    requests: [] as SeenRequest[],
    tags: () => self.requests.map((request) => request.tag),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return self;
}

const textOf = ({ content }: Message) =>
  Array.isArray(content) ? content.map(({ text = "" }) => text).join("") : (content ?? "");

function describe(body: Body, headers: http.IncomingHttpHeaders): SeenRequest {
  const tagsIn = (message: Message) =>
    message.role === "user" ? [...textOf(message).matchAll(/<<(.+?)>>/g)] : [];
  const at = body.messages.findLastIndex((message) => tagsIn(message).length > 0);
  return {
    tag: at < 0 ? undefined : tagsIn(body.messages[at]).at(-1)?.[1],
    results: body.messages.filter((message, index) => index > at && message.role === "tool").map(textOf),
    text: body.messages.map(textOf).join("\n"),
    tools: (body.tools ?? []).map((tool) => tool.function),
    body,
    headers,
  };
}

/** The rules of message order that one provider or another enforces. */
function faultIn(messages: Message[]): string | undefined {
  const ids = new Set<string>();
  let unanswered: string[] = [];
  let previous = "";
  for (const message of messages) {
    const { role, tool_call_id, tool_calls = [] } = message;
    const content = textOf(message);
    if (role === "tool" && unanswered.shift() !== tool_call_id) return "a tool result answers no call";
    if (role !== "tool" && unanswered.length > 0) return "a tool call has no result";
    if (role !== "tool" && role === previous) return `two ${role} messages in a row`;
    if (role === "user" && previous === "tool") return "a user message follows a tool result";
    if (!content.trim() && tool_calls.length === 0) return `an empty ${role} message`;
    if (/\p{Surrogate}/u.test(content)) return "half a surrogate pair";
    for (const { id, function: called } of tool_calls) {
      if (!id || ids.has(id)) return "tool call ids must be unique";
      ids.add(id);
      if (!/^[\w-]{1,64}$/.test(called.name)) return "a bad tool name";
      try {
        JSON.parse(called.arguments);
      } catch {
        return "tool arguments must be JSON";
      }
    }
    if (role === "assistant") unanswered = tool_calls.map(({ id }) => id);
    previous = role;
  }
  return unanswered.length > 0 || previous === "assistant" ? "the last message needs no reply" : undefined;
}

function respond(response: http.ServerResponse, reply: Reply, serial: number) {
  if (reply.raw) return reply.raw(response);
  if (reply.status) {
    const { code, message = code } = reply;
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    return response.end(JSON.stringify({ error: { message, type: code, code } }));
  }
  const { text, calls = [], usage = { prompt_tokens: 90, completion_tokens: 10 } } = reply;
  const callChunks = calls.flatMap(({ tool, json, id }, index) => [
    chunk({ tool_calls: [{ index, id: id ?? `call_${serial}_${index}`, function: { name: tool } }] }),
    chunk({ tool_calls: [{ index, function: { arguments: json.slice(0, 5) } }] }),
    chunk({ tool_calls: [{ index, function: { arguments: json.slice(5) } }] }),
  ]);
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(
    [
      chunk({ role: "assistant", content: text ?? null }),
      ...callChunks,
      chunk({}, reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop")),
      usage ? `data: ${JSON.stringify({ choices: [], usage })}\n\n` : "",
      "data: [DONE]\n\n",
    ].join(""),
  );
}
