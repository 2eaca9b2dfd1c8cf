import { parseJson, type JsonObject } from "../base/json";
import { ModelFault, type ModelReply, type ToolCall } from "../protocol/model";
import { refusalIn } from "./httpFaults";

// What servers really send, which is looser than the protocol.
interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[] | null;
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
  error?: unknown;
}

interface Delta {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  tool_calls?: CallPiece[] | null;
}

interface CallPiece {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | JsonObject | null };
  extra_content?: JsonObject;
}

const END = "[DONE]";
const BROKEN_OFF = ["error", "abort", "insufficient_system_resource"];
const TRUNCATED = ["length", "model_length", "max_tokens"];
/** A server with no parser for its model's thinking leaves it in the text. */
const THINKING = /^\s*<think>[^]*?<\/think>\s*/;

export async function readReply(response: Response, onActivity: () => void): Promise<ModelReply> {
  const reply: ModelReply = { text: "", toolCalls: [] };
  const openCalls = new Map<number | undefined, ToolCall>();
  let [reasoning, finish] = ["", ""];
  try {
    for await (const payload of payloadsOf(response)) {
      if (payload === END) {
        // Some servers give no reason, and some keep the connection open.
        finish ||= "stop";
        break;
      }
      const { choices, usage, error } = (JSON.parse(payload) ?? {}) as Chunk;
      if (error) throw refusalIn(error);
      onActivity();
      const choice = choices?.[0];
      const delta = choice?.delta ?? choice?.message ?? {};
      reply.text += textOf(delta);
      reasoning += delta.reasoning_content ?? "";
      for (const piece of delta.tool_calls ?? []) {
        const open = openCalls.get(piece.index);
        const call = open && continues(open, piece) ? open : { id: piece.id ?? "", name: "", json: "" };
        if (call !== open) reply.toolCalls.push(call);
        openCalls.set(piece.index, call);
        extend(call, piece);
      }
      finish = choice?.finish_reason || finish;
      if (usage?.prompt_tokens)
        reply.usage = { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens || 0 };
    }
  } catch (error) {
    // Only the usage follows the reason, and that is not worth buying the reply again.
    if (!finish) throw error;
  }

  if (finish === "content_filter")
    throw new ModelFault("filtered", "The provider's content filter stopped the reply.");
  if (!finish || BROKEN_OFF.includes(finish))
    throw new ModelFault("network", "The reply broke off before its end.");
  reply.text = reply.text.replace(THINKING, "");
  if (reasoning && reply.toolCalls.length > 0) reply.reasoning = reasoning;
  if (TRUNCATED.includes(finish)) reply.truncated = true;
  return reply;
}

/** The data of each event. A server that will not stream sends one object, which is the whole reply. */
async function* payloadsOf(response: Response): AsyncGenerator<string> {
  const contentType = response.headers.get("content-type") ?? "something";
  const whole = contentType.includes("json") ? await response.text() : undefined;
  if (whole && /^\s*\{/.test(whole) && /"(choices|error)"/.test(whole)) return yield* [whole, END];

  // The library's own stream hides whether the end mark came.
  const { _iterSSEMessages } = await import("openai/core/streaming");
  let heard = false;
  const events = _iterSSEMessages(
    whole === undefined ? response : new Response(whole),
    new AbortController(),
  );
  for await (const { event, data } of events) {
    heard = true;
    if (event !== "ping" && data.trim()) yield data.trim();
  }
  if (heard || contentType.includes("event-stream")) return;
  throw new ModelFault(
    "missingModel",
    `The server sent ${contentType} in place of a chat stream. Check OPENAI_BASE_URL, which usually ends in /v1.`,
  );
}

function textOf({ content, refusal }: Delta): string {
  if (!Array.isArray(content)) return content || refusal || "";
  return content.map((part) => (part.type === "text" ? (part.text ?? "") : "")).join("");
}

/** Some servers give every call the same index or none, and some repeat the id and name in every piece. */
function continues(call: ToolCall, { id, function: called }: CallPiece): boolean {
  if (!called?.name) return true;
  return id ? id === call.id : !called.arguments || parseJson(call.json) === undefined;
}

function extend(call: ToolCall, { function: called, extra_content: attachment }: CallPiece): void {
  const given = called?.arguments ?? "";
  call.name ||= called?.name ?? "";
  call.json += typeof given === "string" ? given : JSON.stringify(given);
  if (attachment) call.attachment = attachment;
}
