// Anthropic's Messages protocol.
import { KEY, rule, signatureOf, sse } from "./server.mjs";

const TYPES = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };
const error = (status, message, headers) => [
  status,
  { type: "error", error: { type: TYPES[status], message } },
  headers,
];
const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? "")
    .join("");
const idsOf = (message, type, key) =>
  blocksOf(message?.content ?? []).flatMap((block) => (block.type === type ? block[key] : []));

export const anthropic = {
  error,
  isSignedIn: (headers) => headers["x-api-key"] === KEY && headers["anthropic-version"],
  refusals: {
    overflow: error(400, "prompt is too long: 1200000 tokens > 1000000 maximum"),
    quota: error(400, "You have reached your specified API usage limits. You will regain access on the 1st."),
    throttle: error(429, "This request would exceed your rate limit", { "retry-after": "1" }),
  },

  read(body, url) {
    const { messages, system = [], tools = [] } = body;
    rule(url.pathname === "/v1/messages", `no such path: ${url.pathname}`);
    rule(body.max_tokens > 0, "max_tokens: Field required");
    rule(
      (JSON.stringify(body).match(/"cache_control":/g) ?? []).length <= 4,
      "at most 4 blocks with cache_control",
    );
    rule(
      body.tool_choice?.type !== "any" || !/enabled|adaptive/.test(body.thinking?.type),
      "a tool may not be forced while thinking",
    );
    rule(
      messages[0].role === "user" && messages.at(-1).role === "user",
      "a conversation starts and ends with the user",
    );
    for (const [index, message] of messages.entries()) {
      const blocks = blocksOf(message.content);
      const calls = idsOf(message, "tool_use", "id");
      rule(
        blocks.every((block) => block.type !== "text" || block.text.trim()),
        "text blocks must not be blank",
      );
      rule(
        calls.every((id) => /^[\w-]+$/.test(id)),
        "tool_use.id has a bad character",
      );
      rule(
        `${calls}` === `${idsOf(messages[index + 1], "tool_result", "tool_use_id")}`,
        "each tool_use needs its tool_result next",
      );
      if (blocks[0].type === "thinking")
        rule(blocks[0].signature === signatureOf(blocks[0].thinking), "invalid signature in thinking block");
      else
        rule(
          !calls.some((id) => id.startsWith("toolu_")),
          "a reply with tool_use must start with its thinking block",
        );
    }
    const turns = messages.flatMap(({ role, content }) =>
      blocksOf(content).map((block) =>
        block.type === "tool_result"
          ? { role: "tool", text: textOf(block.content) }
          : { role, text: block.text ?? "" },
      ),
    );
    return {
      turns: [{ role: "system", text: textOf(system) }, ...turns],
      tools: tools.map(({ name, input_schema }) => ({ name, parameters: input_schema })),
    };
  },

  write({ text, calls, ending, serial }, { tools = [], system = [], messages, model }, countTokens) {
    const prompt = [...tools, ...system, ...messages.flatMap(({ content }) => blocksOf(content))];
    const { total, read, written } = countTokens(prompt, (block) => block.cache_control);
    const usage = {
      input_tokens: total - read - written,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    };
    const thinking = `Thought ${serial}.`;
    const blocks = [
      [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: signatureOf(thinking) },
      ],
      ...(text
        ? [
            [
              { type: "text", text: "" },
              { type: "text_delta", text },
            ],
          ]
        : []),
      ...calls.map(({ tool, json }, index) => [
        { type: "tool_use", id: `toolu_${serial}_${index}`, name: tool, input: {} },
        ...[json.slice(0, 5), json.slice(5)].map((partial_json) => ({
          type: "input_json_delta",
          partial_json,
        })),
      ]),
    ];
    const stop_reason =
      { length: "max_tokens", filtered: "refusal" }[ending] ?? (calls.length > 0 ? "tool_use" : "end_turn");
    const events = [
      { type: "message_start", message: { id: `msg_${serial}`, model, usage } },
      { type: "ping" },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        ...(ending && index === blocks.length - 1 ? [] : [{ type: "content_block_stop", index }]),
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 50 } },
      { type: "message_stop" },
    ];
    return sse(events, ({ type }) => type);
  },
};
