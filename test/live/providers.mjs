// `npm run test:live`: a short real workflow on each provider whose key is set. It costs a few cents in all.
// DWF_LIVE_MODELS, a list with commas, names other models to try in place of these.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const CHEAP_MODELS = {
  ANTHROPIC_API_KEY: "anthropic/claude-haiku-4-5$low",
  OPENAI_API_KEY: "openai/gpt-5.6-luna",
  GEMINI_API_KEY: "google/gemini-flash-latest",
  OPENROUTER_API_KEY: "openrouter/anthropic/claude-haiku-4.5$low",
  DEEPSEEK_API_KEY: "deepseek/deepseek-flash",
  ZAI_API_KEY: "zai/glm-5.3-flash",
  MOONSHOT_API_KEY: "moonshotai/kimi-k2.6",
  MISTRAL_API_KEY: "mistral/mistral-small-latest",
};
const SCRIPT = `const reader = agent("Reader", { readOnly: true });
const first = await reader.ask<{ code: number }>("Read the text file in the folder notes. What is the code?");
const second = await reader.ask<{ code: number }>("Add 1 to that code.");
return [first.code, second.code];`;

function tryOn(t, model, env) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-live-"));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  const [cwd, code] = [path.join(folder, "workspace"), randomInt(1000, 9999)];
  fs.mkdirSync(path.join(cwd, "notes"), { recursive: true });
  fs.writeFileSync(path.join(cwd, "notes/code.txt"), `The code is ${code}.\n`);
  fs.writeFileSync(path.join(cwd, "live.dwf.ts"), SCRIPT);
  function dwf(...args) {
    const options = {
      cwd,
      env: { ...env, DWF_HOME: path.join(folder, "store") },
      encoding: "utf8",
      timeout: 180_000,
    };
    const { stdout, stderr } = spawnSync(process.execPath, [CLI, ...args, "--json"], options);
    assert.ok(stdout, stderr);
    return JSON.parse(stdout.trim().split("\n").at(-1));
  }

  // Stopped after one request, so that the provider is sent its own thinking from the journal.
  const stopped = dwf(
    "run",
    "live.dwf.ts",
    "--yes",
    "--model",
    model,
    "--max-requests",
    "1",
    "--max-cost",
    "0.25",
  );
  assert.equal(stopped.reason, "budget", stopped.error?.message);
  const { value, error } = dwf("resume", stopped.runId, "--yes", "--max-requests", "12");
  assert.deepEqual(value, [code, code + 1], error?.message);
  const { usage } = dwf("show", stopped.runId);
  t.diagnostic(JSON.stringify(usage));
  assert.equal(usage.estimated, false, "The provider's own token counts were not read.");
}

const { DWF_LIVE_MODELS, DWF_MODEL, OPENAI_BASE_URL } = process.env;
if (DWF_LIVE_MODELS) {
  for (const model of DWF_LIVE_MODELS.split(",")) test(model, (t) => tryOn(t, model.trim(), process.env));
} else {
  for (const [variable, model] of Object.entries(CHEAP_MODELS)) {
    // With OPENAI_BASE_URL set, that key is the other server's, and must not go to OpenAI.
    const isSet = process.env[variable] && !(variable === "OPENAI_API_KEY" && OPENAI_BASE_URL);
    test(model, { skip: !isSet && `${variable} is not set for it` }, (t) =>
      tryOn(t, model, { ...process.env, OPENAI_BASE_URL: "" }),
    );
  }
  const skip = !(OPENAI_BASE_URL && DWF_MODEL) && "OPENAI_BASE_URL and DWF_MODEL are not both set";
  test("the server at OPENAI_BASE_URL", { skip }, (t) => tryOn(t, DWF_MODEL, process.env));
}
