// What the library misses in a stream of a provider's own protocol.
import { isJsonObject, type Json, parseJson } from "../../base/json";
import { amountIn } from "../chatUsage";
import { SseDecoder } from "./providerLibrary";

export class NativeStream {
  /** The library gives OpenAI's refusal as the text of an ordinary reply. */
  hasRefused = false;
  /** The provider's error as it was sent. The library drops its code. */
  error?: string;

  async *watch(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const decoder = new SseDecoder();
    let beforeAnyEvent: Uint8Array[] | undefined = [];
    for await (const chunk of bytes) {
      beforeAnyEvent?.push(chunk);
      for (const { data } of decoder.push(chunk)) {
        beforeAnyEvent = undefined;
        this.error ??= errorIn(data);
      }
      yield chunk;
    }
    // Some gateways answer 200, with an error in place of the stream.
    if (beforeAnyEvent) this.error = errorIn(Buffer.concat(beforeAnyEvent).toString());
  }

  /** The library calls it with each event, before it reads that event itself. */
  readonly onEvent = (data: unknown): void => {
    const event = data as Json;
    if (!isJsonObject(event)) return;
    const { item, usageMetadata: counts } = event;
    if (isJsonObject(item) && Array.isArray(item.content))
      this.hasRefused ||= item.content.some((part) => isJsonObject(part) && part.type === "refusal");
    if (!isJsonObject(counts)) return;
    // Gemini's counts may be strings, and its thinking may show in the total alone.
    const count = (name: string) => amountIn(counts[`${name}TokenCount`]) ?? 0;
    const [prompt, reply] = [count("prompt"), count("candidates")];
    counts.candidatesTokenCount = reply;
    counts.thoughtsTokenCount = Math.max(count("thoughts"), count("total") - prompt - reply);
  };
}

function errorIn(data: string): string | undefined {
  const event = data.includes('"error"') ? parseJson(data) : undefined;
  return isJsonObject(event) && (event.error || event.type === "error") ? data : undefined;
}
