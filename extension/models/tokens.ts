import type { ModelMessage, ModelReply, ToolSpec } from "../protocol/model";

/** Bytes track tokens across scripts far better than characters do. Code runs at about this rate. */
export const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_MESSAGE = 4;
/** Providers scale a large image down to about this. */
const TOKENS_PER_IMAGE = 1500;

export function tokensIn(parts: readonly (ModelMessage | ModelReply | ToolSpec)[]): number {
  let bytes = 0;
  for (const part of parts) {
    if ("inputSchema" in part) bytes += Buffer.byteLength(JSON.stringify(part));
    else bytes += Buffer.byteLength(part.text);
    if ("images" in part) bytes += (part.images?.length ?? 0) * TOKENS_PER_IMAGE * BYTES_PER_TOKEN;
    if ("toolCalls" in part)
      for (const call of part.toolCalls) bytes += Buffer.byteLength(call.name + call.json);
  }
  return Math.ceil(bytes / BYTES_PER_TOKEN) + parts.length * TOKENS_PER_MESSAGE;
}

/** Keeps the start and the end, where a command puts its verdict, and says what is missing. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const half = Math.floor(maxBytes / 2);
  const [head, tail] = [bytes.subarray(0, half), bytes.subarray(bytes.length - half)];
  return `${head.toString()}\n[… ${bytes.length - 2 * half} bytes left out here …]\n${tail.toString()}`;
}
