// The providers that speak chat completions, each with its own rules.
import { KEY, rule, signatureOf, sse, tokensOf } from "./server.mjs";

const error = (status, message, code, more) => [status, { error: { message, code, ...more } }];
const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
const repliesIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const thoughtOf = (call) => `Thought before ${call?.id}.`;
const plainUsage = ({ total, read }) => ({
  prompt_tokens: total,
  completion_tokens: 50,
  prompt_tokens_details: { cached_tokens: read },
});

function chat({
  path = "/v1/chat/completions",
  check,
  thinking,
  usageOf = plainUsage,
  callOf,
  endings,
  isStored,
  refusals,
  ...rest
}) {
  return {
    error,
    isSignedIn: ({ authorization }) => authorization === `Bearer ${KEY}`,
    refusals: {
      overflow: error(400, "This model's maximum context length is 131072 tokens."),
      quota: error(402, "Insufficient Balance"),
      throttle: error(429, "Too many requests"),
      ...refusals,
    },

    read(body, url) {
      rule(url.pathname === path, `no such path: ${url.pathname}`);
      let unanswered = [];
      for (const { role, tool_call_id, tool_calls = [] } of body.messages) {
        rule(/^(system|user|assistant|tool)$/.test(role), `unknown role ${role}`);
        rule(
          role === "tool" ? unanswered.shift() === tool_call_id : unanswered.length === 0,
          "each tool call needs its result next",
        );
        if (role === "assistant") unanswered = tool_calls.map(({ id }) => id);
      }
      check?.(body, url);
      return {
        turns: body.messages.map((message) => ({ role: message.role, text: textOf(message) })),
        tools: (body.tools ?? []).map((tool) => tool.function),
      };
    },

    write({ text, calls, ending, serial }, body, countTokens) {
      const tool_calls = calls.map(({ tool, json }, index) => ({
        index,
        type: "function",
        function: { name: tool, arguments: json },
        ...(callOf ?? ((id) => ({ id })))(`call_${serial}_${index}`),
      }));
      const finish_reason =
        { length: "length", filtered: "content_filter", ...endings }[ending] ??
        (calls.length > 0 ? "tool_calls" : "stop");
      const prompt = body.messages.flatMap(({ content, ...message }) =>
        (Array.isArray(content) ? content : [{ text: content }]).map(({ text, cache_control }) => ({
          ...message,
          content: text ?? "",
          cache_control,
        })),
      );
      const usage = usageOf(countTokens([...(body.tools ?? []), ...prompt], isStored), body);
      const deltas = [
        { role: "assistant", ...thinking?.(thoughtOf(tool_calls[0])) },
        { content: text },
        ...tool_calls.map((call) => ({ tool_calls: [call] })),
      ];
      const chunks = [
        ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
        { choices: [{ index: 0, delta: {}, finish_reason }], usage },
      ];
      return `${sse(chunks.map((chunk) => ({ ...chunk, system_fingerprint: rest.fingerprint })))}data: [DONE]\n\n`;
    },
    ...rest,
  };
}

/** The thinking behind each tool call must come back in this field. */
const wantsBack = (field) => ({
  thinking: (thought) => ({ [field]: thought }),
  check(body) {
    for (const reply of repliesIn(body))
      rule(
        !reply.tool_calls || reply[field] === thoughtOf(reply.tool_calls[0]),
        `the ${field} of a tool call must be passed back`,
      );
  },
});

const onEveryMessage = {
  ...wantsBack("reasoning_content"),
  check(body) {
    wantsBack("reasoning_content").check(body);
    rule(
      repliesIn(body).every((reply) => typeof reply.reasoning_content === "string"),
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
    );
  },
};

export const deepseek = chat({
  ...onEveryMessage,
  usageOf: ({ total, read }) => ({
    prompt_tokens: total,
    completion_tokens: 50,
    prompt_cache_hit_tokens: read,
  }),
});

export const kimi = chat({
  ...onEveryMessage,
  usageOf: ({ total, read }) => ({ prompt_tokens: total, completion_tokens: 50, cached_tokens: read }),
  refusals: {
    overflow: error(400, "Invalid request: Your request exceeded model token limit: 262144"),
    quota: error(429, "Your account is suspended, please check your plan", undefined, {
      type: "exceeded_current_quota_error",
    }),
  },
});

export const zai = chat({
  ...wantsBack("reasoning_content"),
  endings: { filtered: "sensitive" },
  refusals: {
    overflow: error(400, "Prompt 超长", "1261"),
    quota: error(429, "已达到 5 小时的使用上限。", "1308"),
    throttle: error(429, "您当前使用该 API 的并发数过高", "1302"),
  },
});

const upstream = (status, message) =>
  error(status, "Provider returned error", status, {
    metadata: { raw: JSON.stringify({ type: "error", error: { message } }) },
  });

/** With Claude behind it, which caches only up to a mark. */
export const openrouter = chat({
  thinking: (text) => ({
    reasoning: text,
    reasoning_details: [{ type: "reasoning.text", text, signature: signatureOf(text), index: 0 }],
  }),
  check(body) {
    rule(
      body.max_tokens ?? body.max_completion_tokens,
      "This request requires more credits, or fewer max_tokens.",
    );
    for (const { tool_calls, reasoning_details } of repliesIn(body))
      rule(
        !tool_calls || reasoning_details?.[0].signature === signatureOf(thoughtOf(tool_calls[0])),
        "Provider returned error",
      );
  },
  isStored: (block) => block.cache_control,
  usageOf: (counts) => ({ ...plainUsage(counts), cost: 0.01, is_byok: false }),
  refusals: {
    overflow: upstream(400, "prompt is too long: 1200000 tokens > 1000000 maximum"),
    quota: error(402, "Insufficient credits", 402),
  },
});

export const mistral = chat({
  callOf: (id) => ({ id: signatureOf(id).replace(/\W/g, "").slice(0, 9) }),
  check(body) {
    rule(!body.stream_options && !("store" in body), "Extra inputs are not permitted: stream_options");
    for (const { id } of repliesIn(body).flatMap((reply) => reply.tool_calls ?? []))
      rule(/^[a-z\d]{9}$/i.test(id), `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`);
  },
  refusals: {
    overflow: [
      400,
      {
        object: "error",
        message: "Prompt contains 300000 tokens, too large for model with 262144 maximum context length",
      },
    ],
  },
});

/** Gemini behind its chat-completions layer, which counts thinking in the total alone. */
export const geminiChat = chat({
  callOf: (id) => ({ id, extra_content: { google: { thought_signature: signatureOf(id) } } }),
  check(body) {
    for (const { id, extra_content } of repliesIn(body).flatMap((reply) => reply.tool_calls ?? []))
      rule(
        extra_content?.google.thought_signature === signatureOf(id),
        "Function call is missing a thought_signature.",
      );
  },
  usageOf: (counts) => ({ ...plainUsage(counts), completion_tokens: 10, total_tokens: counts.total + 50 }),
  refusals: {
    quota: [
      429,
      [
        {
          error: {
            code: 429,
            message: "Quota exceeded",
            details: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }],
          },
        },
      ],
    ],
  },
});

/** It sends its counts as strings. */
export const vllm = chat({
  ...wantsBack("reasoning"),
  usageOf: ({ total, read }) => ({
    prompt_tokens: `${total}`,
    completion_tokens: "50",
    prompt_tokens_details: { cached_tokens: `${read}` },
  }),
  refusals: {
    overflow: error(400, "Range of input length should be [1, 129024]", "invalid_parameter_error"),
  },
});

export const azure = chat({
  path: "/openai/deployments/mine/chat/completions",
  isSignedIn: (headers) => headers["api-key"] === KEY,
  check: (_, url) => rule(url.search === "?api-version=2025-04-01", "api-version is missing"),
});

/** It drops the oldest messages that pass its context, and then cuts what is left. `tells` is whether it gives that size. */
export const ollama = (context, { tells = true } = {}) =>
  chat({
    ...wantsBack("reasoning"),
    fingerprint: "fp_ollama",
    isSignedIn: () => true,
    get: (path) =>
      ({
        "/v1/models": [200, { data: [{ id: "qwen3:8b" }] }],
        "/api/ps": tells ? [200, { models: [{ name: "qwen3:8b", context_length: context }] }] : undefined,
      })[path],
    usageOf(_, { messages: [system, ...rest], tools = [] }) {
      while (rest.length > 1 && tokensOf([system, tools, rest]) > context) rest.shift();
      return { prompt_tokens: Math.min(context, tokensOf([system, tools, rest])), completion_tokens: 50 };
    },
  });
