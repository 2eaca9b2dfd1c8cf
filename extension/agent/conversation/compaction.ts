import type { ModelMessage, ModelRequest } from "../../protocol/model";
import { SUMMARISE } from "./prompts";
import { BYTES_PER_TOKEN, clip, tokensIn } from "../../models/tokens";

/** Shares of the context window. The rest is room for the reply and for error in our estimates. */
export const FULL = 0.8;
const KEPT = 0.3;
const LOG = 0.65;
const SUMMARY = 0.15;
const WORTHWHILE = 0.2;

export interface CompactionPlan {
  request: ModelRequest;
  kept: number;
  summaryFrom: (reply: string) => string;
}

/** Undefined if a summary would free too little to be worth a request. The window is in our own estimate. */
export function planCompaction(
  messages: ModelMessage[],
  task: string,
  window: number,
): CompactionPlan | undefined {
  // The newest round stays as it is if it can: the model has not read those results yet.
  const newest = messages.findLastIndex((message) => message.role !== "tool");
  // The task is never condensed, but the files that came with it may be.
  const fixed = messages[newest]?.role === "user" ? tokensIn([{ role: "user", text: task }]) : 0;
  const from = tokensIn(messages.slice(newest)) - fixed <= window * KEPT ? newest : messages.length;
  const older = messages.slice(0, from);
  const taskTokens = older.some(({ text }) => text.includes(task))
    ? tokensIn([{ role: "user", text: task }])
    : 0;
  if (window <= 0 || tokensIn(older) - taskTokens < window * WORTHWHILE) return undefined;

  const bytes = (share: number) => Math.floor(window * share * BYTES_PER_TOKEN);
  // As plain text, it can be cut to fit, and no provider asks for the tools that it mentions.
  const log = fit(older.map(asText), bytes(LOG));
  return {
    request: {
      messages: [
        { role: "system", text: SUMMARISE },
        {
          role: "user",
          text: `The log:\n\n${log}\n\nThe current task:\n\n${clip(task, bytes(0.1))}\n\nNow write the summary.`,
        },
      ],
      tools: [],
    },
    kept: messages.length - from,
    summaryFrom: (reply) => clip(reply.trim() || log, bytes(SUMMARY)),
  };
}

function asText(message: ModelMessage): string {
  const calls =
    message.role === "assistant" ? message.toolCalls.map(({ name, json }) => `${name}(${json})`) : [];
  return [`[${message.role}]`, message.text, ...calls].filter(Boolean).join("\n");
}

/** Clips the longest parts first, so that every step stays on record. */
function fit(parts: string[], maxBytes: number): string {
  const sizes = parts.map((part) => Buffer.byteLength(part)).sort((a, b) => a - b);
  let [left, share] = [maxBytes, maxBytes];
  for (const [index, size] of sizes.entries()) {
    share = Math.floor(left / (sizes.length - index));
    if (size > share) break;
    left -= size;
  }
  return clip(parts.map((part) => clip(part, Math.max(share, 200))).join("\n\n"), maxBytes * 1.1);
}
