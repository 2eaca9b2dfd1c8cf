// Providers as the command line meets them: variables, money, proxies and keys.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { KEY_VARIABLES } from "../../extension/protocol/providers";
import { call, refuse, say, steps, submit } from "../support/modelServer";
import { project, until } from "../support/project";
import { PROVIDER_CASES } from "../support/providers/index.mjs";
import { KEY, providerServer } from "../support/providers/server.mjs";
import { REVIEWED_FILES, reviewer } from "../support/reviewer.mjs";

const ASK = 'return await agent("a").ask("<<go>>");';
const NO_KEYS = Object.fromEntries(KEY_VARIABLES.map((name) => [name, ""]));

async function projectOn(name, model, files = {}) {
  const { protocol, env, model: id } = PROVIDER_CASES.find((each) => each.name === name);
  const provider = await providerServer(protocol, model);
  onTestFinished(provider.close);
  const p = await project(files);
  Object.assign(p.env, NO_KEYS, env(provider.url), { DWF_MODEL: id });
  return { p, provider };
}

test.each(["Anthropic", "OpenAI Responses", "Gemini", "Mistral", "OpenRouter"])(
  "the review example runs on %s, and says what it cost",
  async (name) => {
    const { p } = await projectOn(name, reviewer, REVIEWED_FILES);
    const { stdout, code } = await p.dwf("run", path.resolve("examples/review.dwf.ts"), "--yes");
    expect([code, stdout]).toEqual([0, expect.stringContaining("src/sum.js:1  high\n  It subtracts.")]);
    expect(stdout).toMatch(/Reviewer: src\/sum.js \(\d requests?, [\d,]+ tokens, \$0\.0\d+/);
    expect(stdout).toMatch(/completed \(.*\$0\.\d+, caching saved \d+%\)/);
  },
);

test("a price that is not known is never shown as zero", async () => {
  const p = await project({ "w.dwf.ts": ASK });
  const { stdout } = await p.dwf("run", "w.dwf.ts", "--yes");
  expect(stdout).toMatch(/1 request, 100 tokens, cost unknown/);
  const [{ runId }] = (await p.dwf("runs", "--json")).json;
  expect((await p.show(runId)).usage).toEqual({
    requests: 1,
    tokens: 100,
    estimated: false,
    inputTokens: 90,
    cachedTokens: 0,
    outputTokens: 10,
  });
});

test("a gateway's own charge stops the run at its budget, and a larger one resumes it", async () => {
  const { p, provider } = await projectOn("OpenRouter by address", () => say("ok"));
  const stopped = await p.run(
    'for (let i = 0; i < 4; i++) await agent().ask("go " + i);',
    "--max-cost",
    "$0.025",
  );
  expect([stopped.settlement.reason, provider.requests.length]).toEqual(["budget", 3]);
  expect((await p.dwf("show", stopped.runId)).stdout).toMatch(
    /used \$0\.03, and its budget is \$0\.025[^]*--max-cost 0\.06\n/,
  );
  expect((await p.resume(stopped.runId, "--max-cost", "1")).code).toBe(0);
  expect((await p.show(stopped.runId)).usage.costUsd).toBeCloseTo(0.04);
  expect((await p.dwf("run", "flow.dwf.ts", "--max-cost", "lots")).stderr).toMatch(/amount of US dollars/);
});

test("`models` lists what the keys reach, or else the variables to set", async () => {
  const { p } = await projectOn("Anthropic");
  expect((await p.dwf("models")).stdout).toMatch(
    /anthropic\/claude-sonnet-4-6 +1,000,000 +\$3\.00 in, \$15\.00 out/,
  );
  Object.assign(p.env, { ANTHROPIC_API_KEY: "", ANTHROPIC_BASE_URL: "" });
  expect((await p.dwf("models")).stdout).toMatch(/No model is set up[^]*ANTHROPIC_API_KEY[^]*OLLAMA_HOST/);
  p.env.OPENAI_BASE_URL = p.server.url;
  expect((await p.dwf("models", "--json")).json).toEqual([
    { id: "scripted", name: "scripted", contextTokens: 128_000 },
  ]);
});

test("requests go through a proxy, unless NO_PROXY names the server", async () => {
  const p = await project();
  const forwarded = [];
  const proxy = http.createServer((request, response) => {
    const { url, method, headers } = request;
    forwarded.push(url);
    request.pipe(
      http.request(url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  proxy.on("connect", (request, socket) => {
    forwarded.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  for (const name of ["http_proxy", "no_proxy", "NO_PROXY"]) delete p.env[name];
  p.env.HTTP_PROXY = `127.0.0.1:${proxy.address().port}`;
  const expected = [`${p.server.url}/chat/completions`];
  expect([(await p.run(ASK)).settlement.value, forwarded]).toEqual(["ok", expected]);
  p.env.NO_PROXY = "127.0.0.1";
  expect([(await p.run(`${ASK.replace("go", "again")}`)).settlement.value, forwarded]).toEqual([
    "ok",
    expected,
  ]);

  const secure = new URL(p.server.url.replace("http:", "https:"));
  Object.assign(p.env, {
    NO_PROXY: "",
    https_proxy: "",
    HTTPS_PROXY: p.env.HTTP_PROXY,
    OPENAI_BASE_URL: secure.href,
  });
  await p.dwf("models");
  expect(forwarded.at(-1)).toBe(secure.host);
  p.env.HTTPS_PROXY = "not a proxy";
  expect((await p.dwf("models")).stderr).toMatch(/HTTPS_PROXY: It must be an address/);
});

test("no provider's key reaches a command, the output or the store, even from a file", async () => {
  const other = "plain-0123456789-other-provider";
  const printEnv = `node -p "JSON.stringify(process.env)"`;
  const model = steps(call("run_command", { command: printEnv }), call("read_file", { path: "notes.txt" }));
  const { p } = await projectOn("Anthropic", model, { "notes.txt": `Mine are ${KEY} and ${other}.` });
  p.env.DEEPSEEK_API_KEY = other;
  const script = `const env = await world.run("node", ["-p", "JSON.stringify(process.env)"]);
    const printed = await world.run("node", ["-p", "fs.readFileSync('notes.txt', 'utf8')"]);
    const notes = await files.read("notes.txt");
    log(notes);
    return [env.stdout.includes("_API_KEY"), printed.stdout, await agent("a").ask("<<go>> " + notes)];`;
  const run = await p.run(script, "--allow-command", "node");
  expect(run.settlement.value).toEqual([false, "Mine are [API key] and [API key].\n", "done"]);
  const stored = fs
    .readdirSync(p.home, { recursive: true })
    .map((name) => path.join(p.home, name))
    .filter((file) => fs.statSync(file).isFile());
  for (const text of [run.stdout, run.stderr, ...stored.map((file) => fs.readFileSync(file, "latin1"))])
    expect([text.includes(KEY), text.includes(other)]).toEqual([false, false]);
});

test("a pipe is told why the run waits and when it tries again, once for many asks", async () => {
  const script = "await Promise.all([1, 2, 3, 4].map((n) => agent().ask(`go ${n}`)));";
  const p = await project({ "w.dwf.ts": script }, () => refuse(429, "slow down", { "retry-after": "40" }));
  const run = p.start("run", "w.dwf.ts", "--yes");
  await until(() => run.stdout.includes("Next try"));
  const [{ runId }] = (await p.dwf("runs", "--json")).json;
  expect((await p.dwf("show", runId)).stdout).toMatch(/Waiting +Next try in \d\ds: .*slow down/);
  expect(run.stdout.match(/Next try in .*/g)).toEqual([expect.stringMatching(/in 4\ds: slow down/)]);
});

test.each([1, 8])(
  "refusals of everything, %i at once, are left for a resume and never reach the script",
  async (concurrency) => {
    const p = await project({}, () => refuse(400, "not on this deployment"));
    const script = `const all = await Promise.allSettled(Array.from({ length: 40 }, (_, i) => agent().ask("go " + i)));
    return all.filter(({ status }) => status === "fulfilled").length;`;
    const stopped = await p.run(script, "--concurrency", `${concurrency}`);
    expect(stopped.settlement).toMatchObject({
      reason: "provider",
      error: { message: expect.stringMatching(/accepted none.*not on this deployment/) },
    });
    expect(p.server.requests.length).toBe(concurrency + 2);
    p.server.model = () => say("ok");
    expect((await p.resume(stopped.runId)).settlement.value).toBe(40);
  },
);

test("the live check passes on a provider that works, and skips those with no key", async () => {
  const { p } = await projectOn("Anthropic", ({ text, results }) => {
    const code = Number(/The code is (\d+)/.exec(text)?.[1]);
    return results.length === 0
      ? call("read_file", { path: "notes/code.txt" })
      : submit({ code: code + Number(text.includes("Add 1")) });
  });
  const { stdout } = await p.startProgram(process.execPath, [
    "--test-reporter=tap",
    path.resolve("test/live/providers.mjs"),
  ]).ended;
  expect(stdout).toMatch(/# pass 1\n# fail 0\n# cancelled 0\n# skipped 8/);
});
