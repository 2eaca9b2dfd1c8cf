import { randomBytes } from "node:crypto";
import type { Shown, TranscriptEntry } from "../../protocol/agentEvents";
import { isJsonObject, parseJson } from "../../base/json";
import { imagesOf, type ModelMessage, type ToolCall } from "../../protocol/model";
import { CONDENSED, NOT_RUN, summaryPreface, UNCHANGED, UNKNOWN_OUTCOME } from "./prompts";
import { tokensIn } from "../../models/tokens";
import { KnownFiles } from "./knownFiles";
import { Turn } from "./turn";
import { WorkedFolders } from "./workedFolders";

type Material = Omit<Extract<ModelMessage, { role: "user" }>, "role">;

/** One subagent's transcript, kept in the strictest form of message order that any provider demands. */
export class Conversation {
  messages: ModelMessage[] = [];
  /** An estimate for `messages`. */
  tokens = 0;
  readonly knownFiles = new KnownFiles();
  readonly folders = new WorkedFolders();
  /** The blobs that hold its commands' whole outputs. */
  readonly outputs: string[] = [];
  /** The site of its first request, until a second one is known to follow. */
  openedAt?: string;
  /** Of the latest ask. */
  turn?: Turn;
  /** How many tokens the provider counts for each one that we estimate. Never taken to be below 1. */
  density = 1;
  /** Lowered when the provider refuses a request as too long. */
  window = Infinity;
  /** The index of the message that holds the latest ask's instructions. */
  #taskAt = 0;
  readonly #callIds = new Set<string>();

  apply(nodeId: string, entry: TranscriptEntry): void {
    switch (entry.kind) {
      case "instructions":
        this.#begin(new Turn(nodeId, [entry.text, entry.format].filter(Boolean).join("\n\n")));
        break;
      case "reply": {
        const { text, thinking, reasoning } = entry;
        const toolCalls = entry.toolCalls.map(resendable);
        for (const { id } of toolCalls) this.#callIds.add(id);
        if (text.trim() || toolCalls.length > 0)
          this.#push({ role: "assistant", text, toolCalls, thinking, reasoning });
        break;
      }
      case "toolResult":
        this.#push({ role: "tool", callId: entry.callId, ...materialOf(entry) });
        if (entry.output) this.outputs.push(entry.output);
        break;
      case "attachment":
      case "folderInstructions":
        if (entry.text) this.#append(materialOf(entry));
        break;
      case "notice":
        this.#say(entry.text);
        break;
      case "compaction":
        this.#compact(entry.text, entry.kept ?? 0);
        break;
      case "toolStarted":
        break;
    }
    this.turn?.apply(entry);
    this.knownFiles.apply(entry);
    this.folders.apply(entry);
  }

  /** Some servers send no ids, or the same ones in every reply, and others refuse to be sent those. */
  withUniqueIds(calls: ToolCall[]): ToolCall[] {
    return calls.map((call) => {
      const id = call.id && !this.#callIds.has(call.id) ? call.id : newCallId();
      this.#callIds.add(id);
      return { ...call, id };
    });
  }

  #begin(turn: Turn): void {
    const earlier = this.turn;
    for (const { id } of earlier?.pending ?? []) {
      this.#push({
        role: "tool",
        callId: id,
        text: id === earlier?.startedCallId ? UNKNOWN_OUTCOME : NOT_RUN,
      });
    }
    if (earlier && this.messages.at(-1)?.role !== "assistant") {
      const text = earlier.accepted
        ? "Submitted."
        : "That task ended before I finished it, so I am leaving it.";
      this.#push({ role: "assistant", text, toolCalls: [] });
    }
    this.turn = turn;
    this.#say(turn.task.trim() ? turn.task : "(The instructions are empty.)");
    this.#taskAt = this.messages.length - 1;
  }

  #compact(summary: string, kept: number): void {
    const from = this.messages.length - kept;
    const tail = this.messages.slice(from).map(withoutBackReferences);
    const taskIsKept = this.#taskAt >= from;
    [this.messages, this.tokens, this.#taskAt] = [[], 0, 0];
    this.#say(summaryPreface(summary));
    if (!taskIsKept && this.turn) this.#say(`Your current task, unchanged:\n\n${this.turn.task}`);
    for (const message of tail) {
      if (message.role === "user") this.#append(message);
      else this.#push(message);
    }
  }

  #say(text: string): void {
    const last = this.messages.at(-1);
    if (last?.role === "tool") this.#push({ role: "assistant", text: "Noted.", toolCalls: [] });
    this.#append({ text });
  }

  /** Adds to the newest message, which the model has not answered, or else starts one of the user's. */
  #append(more: Material): void {
    const last = this.messages.at(-1);
    if (last?.role !== "user" && last?.role !== "tool") return this.#push({ ...more, role: "user" });
    this.messages.pop();
    this.tokens -= tokensIn([last]);
    const images = [...imagesOf(last), ...(more.images ?? [])];
    this.#push({
      ...last,
      text: `${last.text}\n\n${more.text}`,
      ...(more.cleared && { cleared: true }),
      ...(images.length > 0 && { images }),
    });
  }

  #push(message: ModelMessage): void {
    // A script that slices text can split a surrogate pair, which providers refuse as invalid JSON.
    this.messages.push({ ...message, text: message.text.toWellFormed() });
    this.tokens += tokensIn([message]);
  }
}

/** For a message that outlives a compaction: the copy that an "unchanged" points to does not. */
function withoutBackReferences(message: ModelMessage): ModelMessage {
  if (message.role === "assistant") return message;
  const lines = message.text.split("\n").map((line) => (line === UNCHANGED ? CONDENSED : line));
  return { ...message, text: lines.join("\n") };
}

/** The image is a copy, since it will be given its bytes and the entry must stay without them. */
function materialOf({ text, cleared, image }: Shown): Material {
  return { text, ...(cleared && { cleared }), ...(image && { images: [{ ...image }] }) };
}

/** Nine letters and digits, which is all that Mistral takes. */
function newCallId(): string {
  return randomBytes(5).toString("hex").slice(1);
}

/** Providers check the calls in the history too, and would refuse every later request over a bad one. */
function resendable(call: ToolCall): ToolCall {
  return {
    ...call,
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    json: isJsonObject(parseJson(call.json)) ? call.json : "{}",
  };
}
