import type { ModelCatalog, ModelMessage, ModelReply } from "../../../extension/protocol/model";

/** All that went into an answer, so that a stale one shows. */
export interface Answer {
  task: string;
  saw: string;
  /** The serial numbers of the subagent's earlier answers. */
  after: number[];
  instructions: string;
  typed: boolean;
  model: string;
  serial: number;
}

const serialsIn = (messages: ModelMessage[]) =>
  messages.flatMap((message) =>
    message.role === "assistant"
      ? (/serial\W+(\d+)/
          .exec(message.text + (message.toolCalls[0]?.json ?? ""))
          ?.slice(1)
          .map(Number) ?? [])
      : [],
  );

/** A read of what it already has is not sent again. */
function lastShown(messages: ModelMessage[], file: string): string {
  const shown = messages.flatMap((message, at) => {
    const input = message.role === "assistant" && JSON.parse(message.toolCalls[0]?.json ?? "{}");
    if (input.path !== file) return [];
    const result = messages[at + 1].text;
    return result.startsWith("Changed") ? input.content : (/^1\t(.*)/m.exec(result)?.[1] ?? []);
  });
  return shown.at(-1);
}

/** It obeys `<<task>>`. `onRequest` may delay the reply. */
export function obedientModels(onRequest: () => Promise<void>): ModelCatalog {
  let serial = 0;
  function reply(messages: ModelMessage[], model: string): ModelReply {
    const start = messages.findLastIndex((message) => message.role === "user");
    const [task, format = ""] = messages[start].text.split("\n\n");
    const [verb, subject, colour] = /<<(.*?)>>/.exec(task)![1].split(" ");
    const results = messages
      .slice(start)
      .filter((message) => message.role === "tool")
      .map((message) => message.text);
    const call = (name: string, input: object) => ({
      text: "",
      toolCalls: [{ id: `call${++serial}`, name, json: JSON.stringify(input) }],
    });
    const last = results.at(-1) ?? "";
    if (results.length === 0 && verb !== "vote") {
      if (verb === "search") return call("search", { pattern: subject, glob: "*.txt" });
      return verb === "test"
        ? call("run_command", { command: "sh tools.sh check" })
        : call("read_file", { path: subject });
    }
    // It tries again if someone wrote the file in between.
    if (verb === "write" && !/^Changed|already holds/.test(last))
      return call("write_file", { path: subject, content: colour });
    const saw =
      {
        read: verb === "read" ? lastShown(messages, subject) : "",
        search: last.match(/^\w\.txt/gm)?.join() ?? "",
        test: /stdout:\n(.*)/.exec(last)?.[1],
        write: colour,
      }[verb] ?? "";
    const [instructions, typed] = [
      /AGENTS.md\n\n(\w+)/.exec(messages[0].text)?.[1] ?? "",
      format.startsWith("Finish"),
    ];
    const text = JSON.stringify({
      task,
      saw,
      after: serialsIn(messages),
      instructions,
      typed,
      model,
      serial: ++serial,
    } satisfies Answer);
    return typed ? call("submit_result", { result: { text } }) : { text, toolCalls: [] };
  }
  return {
    list: async () => [],
    open: async (id) => ({
      ...{ id, name: id, provider: "test", maxInputTokens: 100_000 },
      async send({ messages }, signal) {
        await onRequest();
        signal.throwIfAborted();
        return { ...reply(messages, id), usage: { inputTokens: 1, cachedTokens: 0, outputTokens: 1 } };
      },
    }),
  };
}
