import { randomBytes } from "node:crypto";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import { isJsonObject, parseJson } from "../../base/json";
import type { ModelMessage, ToolCall } from "../../protocol/model";
import { NOT_RUN, summaryPreface, UNKNOWN_OUTCOME } from "./prompts";
import { tokensIn } from "../../models/tokens";
import { KnownFiles } from "./knownFiles";
import { Turn } from "./turn";

/** One subagent's transcript, kept in the strictest form of message order that any provider demands. */
export class Conversation {
  messages: ModelMessage[] = [];
  /** An estimate for `messages`. */
  tokens = 0;
  readonly knownFiles = new KnownFiles();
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
        this.#push({ role: "tool", callId: entry.callId, text: entry.text, cleared: entry.cleared });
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
    const tail = this.messages.slice(from);
    const taskIsKept = this.#taskAt >= from;
    [this.messages, this.tokens, this.#taskAt] = [[], 0, 0];
    this.#say(summaryPreface(summary));
    if (!taskIsKept && this.turn) this.#say(`Your current task, unchanged:\n\n${this.turn.task}`);
    for (const message of tail) {
      if (message.role === "user") this.#say(message.text);
      else this.#push(message);
    }
  }

  #say(text: string): void {
    const last = this.messages.at(-1);
    if (last?.role === "tool") this.#push({ role: "assistant", text: "Noted.", toolCalls: [] });
    if (last?.role !== "user") return this.#push({ role: "user", text });
    this.messages.pop();
    this.tokens -= tokensIn([last]);
    this.#push({ role: "user", text: `${last.text}\n\n${text}` });
  }

  #push(message: ModelMessage): void {
    // A script that slices text can split a surrogate pair, which providers refuse as invalid JSON.
    this.messages.push({ ...message, text: message.text.toWellFormed() });
    this.tokens += tokensIn([message]);
  }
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
