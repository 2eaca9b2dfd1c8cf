// Google's generateContent protocol.
import { KEY, rule, signatureOf, sse } from "./server.mjs";

const error = (code, message, details) => [
  code,
  { error: { code, message, status: code === 429 ? "RESOURCE_EXHAUSTED" : "INVALID_ARGUMENT", details } },
];
const exhausted = (quotaId) =>
  error(429, "You exceeded your current quota, please check your plan and billing details.", [
    { violations: [{ quotaId }] },
    { retryDelay: "0.3s" },
  ]);
const partsOf = (content, kind) => (content?.parts ?? []).filter((part) => part[kind]);

export const gemini = {
  error,
  isSignedIn: (headers) => headers["x-goog-api-key"] === KEY,
  refusals: {
    overflow: error(
      400,
      "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ),
    quota: exhausted("GenerateRequestsPerDayPerProjectPerModel"),
    throttle: exhausted("GenerateRequestsPerMinutePerProjectPerModel"),
  },

  read({ contents, systemInstruction, tools = [] }, url) {
    rule(
      /^\/v1beta\/models\/[\w.-]+:streamGenerateContent$/.test(url.pathname),
      `no such path: ${url.pathname}`,
    );
    for (const [index, content] of contents.entries()) {
      const calls = partsOf(content, "functionCall");
      const names = (parts, kind) => `${parts.map((part) => part[kind].name)}`;
      rule(
        names(calls, "functionCall") ===
          names(partsOf(contents[index + 1], "functionResponse"), "functionResponse"),
        "each function call needs its response next",
      );
      const [first] = calls;
      rule(
        !first || first.thoughtSignature === signatureOf(first.functionCall.name, first.functionCall.args),
        "Function call is missing a thought_signature.",
      );
    }
    const turns = [{ ...systemInstruction, role: "system" }, ...contents].flatMap(({ role, parts = [] }) =>
      parts.map(({ text = "", functionResponse }) =>
        functionResponse ? { role: "tool", text: functionResponse.response.output } : { role, text },
      ),
    );
    const declared = tools.flatMap((tool) => tool.functionDeclarations);
    return {
      turns,
      tools: declared.map(({ name, parametersJsonSchema }) => ({ name, parameters: parametersJsonSchema })),
    };
  },

  write({ text, calls, ending }, { contents, systemInstruction = {}, tools = [] }, countTokens) {
    const { total, read } = countTokens([systemInstruction, ...tools, ...contents]);
    // It sends a call whole or not at all.
    const isMalformed = ending === "length" && calls.length > 0;
    const callParts = (isMalformed ? [] : calls).map(({ tool: name, json }, index) => ({
      functionCall: { name, args: JSON.parse(json) },
      thoughtSignature: index === 0 ? signatureOf(name, JSON.parse(json)) : undefined,
    }));
    const finishReason = isMalformed
      ? "MALFORMED_FUNCTION_CALL"
      : ({ length: "MAX_TOKENS", filtered: "SAFETY" }[ending] ?? "STOP");
    const usageMetadata = {
      promptTokenCount: total,
      cachedContentTokenCount: read,
      candidatesTokenCount: 10,
      thoughtsTokenCount: 40,
      totalTokenCount: total + 50,
    };
    return sse([
      { candidates: [{ content: { role: "model", parts: [{ text: "Hm.", thought: true }] } }] },
      {
        candidates: [
          { content: { role: "model", parts: [...(text ? [{ text }] : []), ...callParts] }, finishReason },
        ],
        usageMetadata,
      },
    ]);
  },
};
