// OpenAI's Responses protocol, which keeps nothing between requests unless it is asked to.
import { KEY, rule, signatureOf, sse } from "./server.mjs";

const error = (status, message, code = null, headers) => [
  status,
  { error: { message, type: "invalid_request_error", code } },
  headers,
];
const textOf = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text).join("");

export const responses = {
  error,
  isSignedIn: ({ authorization }) => authorization === `Bearer ${KEY}`,
  refusals: {
    overflow: error(400, "Your input exceeds the context window of this model.", "context_length_exceeded"),
    quota: error(429, "You exceeded your current quota, please check your plan.", "insufficient_quota"),
    throttle: error(429, "Rate limit reached on tokens per min (TPM).", "rate_limit_exceeded", {
      "retry-after-ms": "300",
    }),
  },

  read(body, url) {
    rule(
      url.pathname === "/v1/responses",
      "Function tools are not supported in /v1/chat/completions. Use /v1/responses.",
    );
    rule(body.store === false, "the conversation would be kept on the server");
    const { input, tools = [] } = body;
    const callIds = (type) => `${input.flatMap((item) => (item.type === type ? item.call_id : []))}`;
    rule(
      callIds("function_call") === callIds("function_call_output"),
      "No tool output found for a function call.",
    );
    for (const [index, item] of input.entries()) {
      rule((item.call_id ?? "").length <= 64, "call_id is too long");
      if (item.type === "reasoning") {
        rule(item.encrypted_content === signatureOf(item.id), `Item with id '${item.id}' not found.`);
        rule(
          /^(function_call|message)$/.test(input[index + 1]?.type),
          "reasoning was provided without its following item",
        );
      }
      const serial = /^fc_(\d+)_\d+$/.exec(item.id)?.[1];
      rule(
        !serial || input.some(({ id }) => id === `rs_${serial}`),
        "function_call was provided without its reasoning item",
      );
    }
    const turns = input.flatMap(({ role, content, output }) =>
      output ? { role: "tool", text: textOf(output) } : role ? { role, text: textOf(content) } : [],
    );
    return { turns, tools };
  },

  write({ text, calls, ending, serial }, { input, tools = [], include = [], model }, countTokens) {
    const { total, read } = countTokens([...tools, ...input]);
    const id = `rs_${serial}`;
    const output = [
      {
        type: "reasoning",
        id,
        summary: [],
        encrypted_content: include.includes("reasoning.encrypted_content") ? signatureOf(id) : undefined,
      },
      ...(text
        ? [
            {
              type: "message",
              id: `msg_${serial}`,
              role: "assistant",
              content: [{ type: "output_text", text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ tool, json }, index) => ({
        type: "function_call",
        id: `fc_${serial}_${index}`,
        call_id: `call_${serial}_${index}`,
        name: tool,
        arguments: json,
      })),
    ];
    const deltasOf = (item) => {
      if (item.arguments) return [{ type: "response.function_call_arguments.delta", delta: item.arguments }];
      if (!item.content) return [];
      return [
        { type: "response.content_part.added", part: { ...item.content[0], text: "" } },
        { type: "response.output_text.delta", delta: text },
      ];
    };
    const reason = { length: "max_output_tokens", filtered: "content_filter" }[ending];
    const status = reason ? "incomplete" : "completed";
    const usage = {
      input_tokens: total,
      output_tokens: 50,
      total_tokens: total + 50,
      input_tokens_details: { cached_tokens: read },
    };
    const events = [
      { type: "response.created", response: { id: `resp_${serial}`, model, status: "in_progress" } },
      ...output.flatMap((item, output_index) =>
        [
          {
            type: "response.output_item.added",
            item: { ...item, arguments: item.arguments && "", content: item.content && [] },
          },
          ...deltasOf(item),
          { type: "response.output_item.done", item },
        ].map((event) => ({ ...event, output_index, item_id: item.id })),
      ),
      {
        type: `response.${status}`,
        response: { id: `resp_${serial}`, model, status, incomplete_details: { reason }, output, usage },
      },
    ];
    return sse(events, ({ type }) => type);
  },
};
