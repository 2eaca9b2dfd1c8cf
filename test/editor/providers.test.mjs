// An editor with no chat API, and providers that the user adds.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { anthropic } from "../support/providers/anthropic.mjs";
import { responses } from "../support/providers/responses.mjs";
import { KEY, providerServer } from "../support/providers/server.mjs";
import { REVIEWED_FILES, reviewer } from "../support/reviewer.mjs";
import { openEditor, until } from "./rig.mjs";
import { ROOT } from "./workspace.mjs";

const files = {
  ...REVIEWED_FILES,
  "review.dwf.ts": fs.readFileSync(path.join(ROOT, "examples/review.dwf.ts"), "utf8"),
  "hello.dwf.ts": 'return await agent("Greeter").ask("Say hello.");\n',
};
const [claude, gpt] = await Promise.all([anthropic, responses].map((protocol) => providerServer(protocol)));
const editor = await openEditor({ files, chat: false, settings: { "dwf.model": "" } });
after(() => Promise.all([editor.close(), claude.close(), gpt.close()]));
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));

async function enter(prompt, text) {
  await editor.quickInput.getByText(prompt).waitFor();
  const input = editor.quickInput.locator(".quick-input-box input");
  await input.fill(text);
  await editor.screenshot(`provider-${prompt.source}`);
  await input.press("Enter");
}

async function connect(address, key, model) {
  await enter(/address/, address);
  await enter(/secret storage/, key);
  await editor.quickInput.getByText("Model to test").waitFor();
  await editor.type(model);
  await editor.option(model).waitFor();
  await editor.screenshot("provider-models");
  await editor.choose(model);
}

async function review(provider, model) {
  provider.model = reviewer;
  await editor.notificationAction(`${model} answered`, "Make It the Default");
  await until(() =>
    fs.readFileSync(path.join(editor.home, "data/User/settings.json"), "utf8").includes(model),
  );
  await editor.runWorkflow("review.dwf.ts");
  await editor.notification("completed").waitFor();
  await editor
    .webview()
    .getByText(/\$0\.0\d+ · 3 asks/)
    .waitFor();
  await editor
    .webview()
    .getByText(/caching saved \d+%/)
    .waitFor();
  assert.deepEqual(provider.violations, []);
  assert.match(provider.requests.at(-1).text, /It subtracts/);
}

scenario("with no model, the way to one is a click away, and a key that fails is not kept", async () => {
  await editor.openFile("review.dwf.ts");
  await editor.command("Workflows: Run Workflow");
  await editor.webview().getByText("No language model is available").first().waitFor();
  await editor.screenshot("provider-none");
  await editor.webview().getByRole("button", { name: "Add Model Provider" }).first().click();
  await editor.option("Another server").waitFor();
  await editor.screenshot("provider-list");
  await editor.choose("Anthropic");
  await connect(claude.url, "sk-wrong-0123456789abcdef", "anthropic/claude-sonnet-4-6");
  await editor.dialog.getByText("Invalid key").waitFor();
  await editor.screenshot("provider-refused");
  await editor.dialogAction("Cancel");
  await editor.command("Workflows: Remove Model Provider");
  await editor.notification("No model provider has been added").waitFor();
});

scenario("the review example runs on Anthropic's protocol", async () => {
  await editor.command("Workflows: Add Model Provider");
  await editor.choose("Anthropic");
  await connect(claude.url, KEY, "anthropic/claude-sonnet-4-6");
  await editor.notification("answered").waitFor();
  assert.equal(claude.requests.length, 1);
  await review(claude, "anthropic/claude-sonnet-4-6");
  await editor.showRuns();
  await editor.row(/\$0\.0\d+.*caching saved/).waitFor();
  await editor.webview().getByRole("tab", { name: "Asks" }).click();
  await editor.webview().getByText("Reviewer: src/sum.js").click();
  await editor
    .webview()
    .getByText(/cached, 100 out.*\$0\.00\d+/)
    .waitFor();
  await editor.screenshot("provider-cost");
});

scenario("the review example runs on OpenAI's Responses", async () => {
  await editor.command("Workflows: Add Model Provider");
  await editor.choose("OpenAI");
  await connect(`${gpt.url}/v1`, KEY, "openai/gpt-5.6-terra");
  await review(gpt, "openai/gpt-5.6-terra");
});

scenario(
  "after a reload the provider is still there, and a wait shows its cause and its next try",
  async () => {
    await editor.reload();
    gpt.model = () => ({ refusal: "throttle" });
    await editor.runWorkflow("hello.dwf.ts");
    await editor.showRuns();
    await editor.row(/Next try in \d+s.*Rate limit reached/).waitFor();
    await editor
      .webview()
      .getByText(/Next try in \d+s.*Rate limit reached/)
      .waitFor();
    await editor.screenshot("provider-wait");
    gpt.model = () => ({ text: "Hello." });
    await editor.notification("completed").waitFor();
  },
);

scenario("no file holds the key, and a removed provider's models are gone", async () => {
  const stored = [editor.dwfHome, path.join(editor.home, "data")].flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)),
  );
  const holdsKey = (file) =>
    fs.statSync(file, { throwIfNoEntry: false })?.isFile() && fs.readFileSync(file).includes(KEY);
  assert.deepEqual(stored.filter(holdsKey), []);

  await editor.command("Workflows: Remove Model Provider");
  await editor.choose("openai");
  await editor.dialogAction("Remove");
  await until(async () => {
    await editor.command("Workflows: Select Default Model");
    await editor.option("anthropic/claude-sonnet-4-6").waitFor({ timeout: 3000 });
    return (await editor.option("openai/gpt-5.6-terra").count()) === 0;
  });
});
