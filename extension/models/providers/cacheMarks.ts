// Claude caches a prompt only up to a mark, takes four, and charges extra for what it stores. The library marks
// the last tool, the end of the system prompt and the last message. We know better what is shared.
import type { ModelRequest } from "../../protocol/model";

interface Block {
  type?: string;
  text?: string;
  cache_control?: object;
}

/** Anthropic's form, or that of chat completions, where the system prompt is the first message. */
interface Body {
  tools?: Block[];
  system?: Block[];
  messages?: { role: string; content?: string | Block[] | null }[];
}

/** Leaves a body that the library did not mark as it is. */
export function placeCacheMarks(body: unknown, request: ModelRequest): void {
  const { tools = [], system, messages = [] } = body as Body;
  const blocksOf = ({ content }: (typeof messages)[number]) => (Array.isArray(content) ? content : []);
  const isSystem = ({ role }: { role: string }) => role === "system" || role === "developer";
  const systemBlocks = system ?? messages.filter(isSystem).map(blocksOf)[0];
  const mark = systemBlocks?.at(-1)?.cache_control;
  if (!mark) return;

  const parts = request.messages.filter(isSystem).map(({ text }) => text);
  if (parts.length === 2 && systemBlocks.at(-1)!.text === parts.join("\n\n"))
    systemBlocks.splice(-1, 1, ...parts.map((text) => ({ type: "text", text, cache_control: mark })));

  const lastShared = tools[(request.sharedTools ?? 0) - 1];
  if (lastShared && tools.at(-1)!.cache_control) {
    delete tools.at(-1)!.cache_control;
    lastShared.cache_control = mark;
  }
  if (request.isOneOff) for (const block of blocksOf(messages.at(-1)!)) delete block.cache_control;
}
