// Adds a set of stored runs, for when the journal's format or events change. Never remake an old set.
//   npm run build
//   npx esbuild test/runtime/journal/storeRuns.ts --bundle --platform=node --main-fields=module,main | node - NAME
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { modelsFromEnv } from "../../../extension/models/providers/catalog";
import { DEFAULT_SETTINGS } from "../../../extension/protocol/settings";
import type { Launch, OwnedRun } from "../../../extension/runs/api";
import { openRuns } from "../../../extension/runs/runs";
import { modelServer } from "../../support/modelServer";
import { type Expected, STORED_RUNS, storedRunModel } from "./storedRuns";

const distDir = path.resolve("dist");
const target = path.resolve(STORED_RUNS, process.argv[2]);
const { compile } = createRequire(distDir)(path.join(distDir, "compiler.js"));

const files = { "notes.txt": "笔记\n" };
const source = (lastAsk: string) => `
phase("Gather");
artifact.table("seen", { columns: [{ field: "text" }] });
const notes = await files.read("notes.txt");
const missing = await files.read("absent.txt").catch((error: { code: string }) => error.code);
report({ text: notes }, "seen");
const writer = agent("writer");
const [plan, aside] = await Promise.all([writer.ask("<<plan>>"), agent("other").ask("<<aside>>")]);
const { version } = await artifact.markdown("plan", plan);
await sleep(1);
await world.run("git", ["version"], { env: { LC_ALL: "C" }, repeatable: true });
const called = await workflow<{ tea: string }>("called", { topic: "tea" });
phase("Review");
log("x".repeat(140_000));
const review = await writer.ask<{ remembersPlan: boolean; read: boolean }>("<<review>>");
return [notes, missing, aside, version, called, review, await agent("closer").ask("<<${lastAsk}>>")];`;

const CALLED = `export const meta = { name: "called", description: "In Claude Code's dialect" };
const schema = { type: "object", properties: { [args.topic]: { type: "string" } } };
return await agent("<<" + args.topic + ">>", { label: "taster", schema });`;
const library = (key: string) => ({
  files:
    key === "saved:called" ? [{ name: "called", path: ".claude/workflows/called.js", source: CALLED }] : [],
});

function launch(lastAsk: string): Launch {
  const script = compile({ source: source(lastAsk), lower: true }, library).runnable;
  const settings = { ...DEFAULT_SETTINGS, model: "scripted" };
  return { name: "stored", script, args: {}, settings, rehearsal: false };
}

async function main() {
  fs.mkdirSync(target);
  const base = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-"));
  fs.mkdirSync(path.join(base, "work"));
  // With a relative workspace, the journals hold no path of this machine.
  process.chdir(path.join(base, "work"));
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(file, text);
  const server = await modelServer();
  const models = modelsFromEnv(server.env);
  const runs = openRuns({ workspace: ".", home: path.join(base, "home"), distDir, models, canPrompt: false });
  const expected: Expected = { files, runs: [] };

  /** Copies a run as a kill would leave it at `hangAt`, or else at its end. Then lets it finish. */
  async function store(name: string, begin: () => Promise<OwnedRun>, hangAt?: string, stopFirst = false) {
    server.model = storedRunModel(hangAt);
    const lastRequests = () => server.tags().filter((tag) => tag === hangAt).length;
    const hung = async (requests: number) => {
      while (lastRequests() < requests) await sleep(10);
    };
    server.requests.length = 0;
    const { runId, settled } = await begin();
    const stop = () => runs.control(runId, { kind: "stop", reason: "user" });
    await (hangAt ? hung(hangAt === "review" ? 2 : 1) : settled);
    if (stopFirst)
      await stop()
        .then(() => runs.resume(runId))
        .then(() => hung(lastRequests() + 1));
    fs.cpSync(runs.folderOf(runId), path.join(target, name), {
      recursive: true,
      // These two name paths of this machine.
      filter: (file) => !/^(lock-|cached$)/.test(path.basename(file)),
    });
    server.model = storedRunModel();
    server.requests.length = 0;
    const { value } = await (hangAt ? stop().then(async () => (await runs.resume(runId)).settled) : settled);
    const standing = hangAt ? { status: "stopped", reason: "interrupted" } : { status: "completed" };
    expected.runs.push({ name, runId, ...standing, value: value!, stillToAsk: server.tags() as string[] });
    return runId;
  }

  const start = () => runs.start({ ...launch("close"), fresh: true });
  const finished = await store("finished", start);
  await store("killed-mid-ask", start, "review");
  await store("stopped-resumed-killed", start, "close", true);
  await store("amended-killed", () => runs.amend(finished, launch("close anew")), "close anew");
  fs.writeFileSync(path.join(target, "expected.json"), JSON.stringify(expected, undefined, 2) + "\n");
  server.close();
  fs.rmSync(base, { recursive: true });
}

void main();
