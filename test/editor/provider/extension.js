// Models whose replies a test scripts: in this host through `connect`, or from outside over HTTP.
// Requests and replies are described in ../scriptedModel.mjs.
const vscode = require("vscode");
const errors = require("./errors");
const { problemsOf, pruned, tokensOf } = require("./rules");
const { applySettingsFrom } = require("./settings");
const { spreadRandom } = require("./spreadRandom");

const {
  LanguageModelTextPart: Text,
  LanguageModelToolCallPart: Call,
  LanguageModelToolResultPart: Result,
  LanguageModelDataPart: Data,
  LanguageModelThinkingPart: Thinking,
} = vscode;

const model = (id, name, more) => ({
  id,
  name,
  family: id,
  version: "1",
  maxInputTokens: 100_000,
  maxOutputTokens: 4_000,
  capabilities: { toolCalling: true },
  isUserSelectable: true,
  ...more,
});
const MODELS = [
  model("auto", "Auto"),
  model("large", "Scripted Large", { capabilities: { toolCalling: true, imageInput: true } }),
  model("small", "Scripted Small", { maxInputTokens: 12_000 }),
  // Proposed API, which only code-server allows. It brings up the editor's consent dialog.
  model("gated", "Scripted Gated", { requiresAuthorization: true }),
];

const partsOf = (content, kind) => content.filter((part) => part instanceof kind);
const textsOf = (content) => partsOf(content, Text).map((part) => part.value);

function plainRequest(info, messages, options) {
  const parts = messages.flatMap(({ content }) => content).flatMap((part) => part.content ?? part);
  const images = parts.flatMap(({ mimeType }) => (mimeType?.startsWith("image/") ? mimeType : []));
  return {
    ...(images.length > 0 && { images }),
    model: info.id,
    messages: messages.map(({ role, content }) => ({
      role: { 1: "user", 2: "assistant" }[role] ?? "system",
      texts: textsOf(content),
      thoughts: partsOf(content, Thinking).map(({ value, id, metadata }) => ({ value, id, metadata })),
      calls: partsOf(content, Call).map(({ callId, name, input }) => ({ id: callId, name, input })),
      results: partsOf(content, Result).map((part) => ({
        id: part.callId,
        text: textsOf(part.content).join(""),
      })),
    })),
    tools: options.tools ?? [],
    toolRequired: options.toolMode === vscode.LanguageModelChatToolMode.Required,
    effort: options.modelConfiguration?.reasoningEffort,
    // The editor adds private keys of its own.
    modelOptions: Object.fromEntries(
      Object.entries(options.modelOptions ?? {}).filter(([key]) => !key.startsWith("_")),
    ),
  };
}

let answer = async (request) => {
  const response = await fetch(process.env.SCRIPTED_MODEL_URL, {
    method: "POST",
    body: JSON.stringify(request),
  });
  return response.json();
};

async function respond(info, messages, options, progress) {
  const request = plainRequest(info, messages, options);
  const problems = problemsOf(request);
  const kept = pruned(request, info.maxInputTokens);
  if (kept.length === 0) throw errors.tokenLimit();
  const overflow = kept.length < messages.length ? ["the oldest messages were pruned"] : [];
  const reply = await answer({ ...request, messages: kept, violations: [...problems, ...overflow] });
  if (problems.length > 0) throw new Error(`Request Failed: 400 ${problems.join("; ")}`);

  if (reply.thinking) progress.report(new Thinking(...Object.values(reply.thinking)));
  for (const piece of reply.text?.match(/.{1,40}/gsu) ?? []) progress.report(new Text(piece));
  for (const { name, input } of reply.calls ?? [])
    progress.report(new Call(`call_${crypto.randomUUID()}`, name, input));
  if (reply.error) throw errors[reply.error]();
  progress.report(Data.text("ephemeral", "cache_control"));
  if (reply.usage === false) return;
  const usage = reply.usage ?? {
    prompt_tokens: tokensOf([kept, request.tools]),
    completion_tokens: tokensOf(reply),
  };
  progress.report(Data.json(usage, "usage"));
}

exports.activate = (context) => {
  if (!process.env.SCRIPTED_UNAIDED) spreadRandom();
  if (process.env.SCRIPTED_SETTINGS) applySettingsFrom(process.env.SCRIPTED_SETTINGS);
  const changed = new vscode.EventEmitter();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("scripted") && changed.fire(),
    ),
    vscode.lm.registerLanguageModelChatProvider("scripted", {
      onDidChangeLanguageModelChatInformation: changed.event,
      provideLanguageModelChatInformation: () =>
        vscode.workspace.getConfiguration("scripted").get("offline") ? [] : MODELS,
      // Like Copilot's, this leaves out tool results.
      provideTokenCount: async (_info, text) =>
        tokensOf(typeof text === "string" ? text : textsOf(text.content)),
      provideLanguageModelChatResponse: respond,
    }),
    vscode.lm.registerTool("scripted_add", {
      invoke: ({ input }) => new vscode.LanguageModelToolResult([new Text(`sum=${input.a + input.b}`)]),
    }),
    vscode.lm.registerTool("scripted_fail", { invoke: () => Promise.reject(new Error("The tool broke.")) }),
  );
  return { connect: (responder) => void (answer = responder) };
};
