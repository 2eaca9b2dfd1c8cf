// What Copilot's models, and the providers behind them, demand of a request.
const ROOT_COMBINATORS = ["anyOf", "oneOf", "allOf", "not", "if"];
const MODEL_OPTIONS = ["temperature", "max_tokens", "stop", "frequency_penalty", "presence_penalty"];

const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / 4);

function* schemaProblems(schema, at) {
  if (typeof schema !== "object" || schema === null) return;
  const types = [schema.type].flat();
  if ("$ref" in schema) yield `${at} has a $ref`;
  if (types.includes("array") && !schema.items) yield `${at} is an array without items`;
  if (Array.isArray(schema.items) || schema.prefixItems) yield `${at} is a tuple`;
  if (Array.isArray(schema.type) && types.includes("null")) yield `${at} has null in a type list`;
  const branches = ["anyOf", "oneOf", "allOf"].flatMap((key) => schema[key] ?? []);
  for (const inner of [schema.items, schema.additionalProperties, ...branches])
    yield* schemaProblems(inner, `${at}[]`);
  for (const [name, inner] of Object.entries(schema.properties ?? {}))
    yield* schemaProblems(inner, `${at}.${name}`);
}

function* toolProblems({ tools, toolRequired }) {
  if (tools.length > 128) yield "more than 128 tools";
  if (toolRequired && tools.length !== 1) yield "a tool is required, but there is not exactly one";
  for (const { name, description, inputSchema } of tools) {
    if (!/^[A-Za-z_][\w-]{0,63}$/.test(name)) yield `invalid tool name ${name}`;
    if (!description) yield `${name} has no description`;
    if (inputSchema?.type !== "object" || !inputSchema.properties) yield `${name} has no object root`;
    else if (ROOT_COMBINATORS.some((key) => key in inputSchema)) yield `${name} has a combinator at its root`;
    yield* schemaProblems(inputSchema, name);
  }
}

function* messageProblems({ model, messages }) {
  const idsOf = (parts = []) =>
    parts
      .map((part) => part.id)
      .sort()
      .join();
  for (const [index, { role, texts, calls, results }] of messages.entries()) {
    if (role === "system") yield "the system role is proposed API";
    if (role === "assistant" && texts.length > 1) yield "only an assistant's first text part is resent";
    if (!texts.join("") && calls.length + results.length === 0) yield `message ${index} is empty`;
    if (calls.length > 0 && idsOf(calls) !== idsOf(messages[index + 1]?.results))
      yield `the tool calls of message ${index} are not followed by one message with all their results`;
    if (results.length > 0 && (role !== "user" || !messages[index - 1]?.calls.length))
      yield `message ${index} has results that answer no call`;
  }
  if (messages.at(-1)?.role !== "user") yield "the last message is not the user's";
  if (model === "auto" && !messages.at(-1).texts.join("")) yield "auto needs text in the last message";
}

exports.problemsOf = (request) => [
  ...toolProblems(request),
  ...messageProblems(request),
  ...Object.keys(request.modelOptions)
    .filter((key) => !MODEL_OPTIONS.includes(key))
    .map((key) => `the option ${key} is not passed on`),
];

/** Drops the oldest messages until the request fits, as Copilot does without a word. */
exports.pruned = ({ messages, tools }, maxInputTokens) => {
  const kept = [...messages];
  while (kept.length > 0 && tokensOf([kept, tools]) > maxInputTokens) kept.shift();
  return kept;
};

exports.tokensOf = tokensOf;
