import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { expect, onTestFinished, vi } from "vitest";
import { createAgentPool } from "../../extension/agent/agentPool";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import { applyEvent } from "../../extension/protocol/state/reducer";
import { DEFAULT_SETTINGS } from "../../extension/protocol/settings";
import { sha256 } from "../../extension/base/hash";
import { createWorld } from "../../extension/workspace/world";
import { modelServer, type ScriptedModel } from "../support/modelServer";
import { stateOf } from "../support/stateOf";
import { projectInstructions } from "../../extension/agent/conversation/projectInstructions";

export const COUNT = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };

export const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

export const until = <T>(probe: () => T) => vi.waitUntil(probe, { timeout: 30_000, interval: 5 });

/** An agent pool with a real workspace and the real HTTP adapter, before a scripted server. */
export async function rig(
  model: ScriptedModel,
  { files = {}, env = {}, settings = {}, buffers, ...deps } = {},
) {
  const outside = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf agent ")));
  const root = path.join(outside, "工作区");
  const server = await modelServer(model);
  const stored = new Map();
  const blobs = {
    put: async (bytes) => (stored.set(sha256(bytes), bytes), sha256(bytes)),
    get: async (hash) => stored.get(hash),
  };
  const models = modelsFromEnv({ ...server.env, ...env });
  let ordinal = 0;

  const self = {
    server,
    root,
    outside,
    blobs,
    settings: { ...DEFAULT_SETTINGS, model: "scripted", ...settings },
    agents: undefined,
    events: [],
    state: undefined,
    read: (name) => fs.readFileSync(path.join(root, name), "utf8"),
    exists: (name) => fs.existsSync(path.join(root, name)),
    write(name, content) {
      fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
      fs.writeFileSync(path.join(root, name), content);
    },
    eventsOf: (type) => self.events.filter((event) => event.type === type),
    entries: (kind) =>
      self
        .eventsOf("node-progress")
        .map(({ entry }) => entry)
        .filter((entry) => entry.kind === kind),
    results: () => self.entries("toolResult").map(({ text }) => text),

    /** Starts a new session, as after a crash that left `history` on disk. */
    resume(history = self.events) {
      self.agents?.dispose();
      server.requests.length = 0;
      self.events = JSON.parse(JSON.stringify(history));
      self.state = stateOf("dwfrun-test", self.events);
      self.state.questions = [];
      self.state.permissionRequests = [];
      const world = createWorld({ root, ripgrepPath: rgPath, buffers });
      let instructions: ReturnType<typeof projectInstructions> | undefined;
      self.agents = createAgentPool({
        runId: "dwfrun-test",
        // Gates outlive a test, and a later server may be given the same port.
        models: { ...models, open: async (id) => ({ ...(await models.open(id)), provider: root }) },
        world,
        projectInstructions: () => (instructions ??= projectInstructions(world)),
        blobs,
        settings: () => self.settings,
        history: [...self.events],
        usage: () => self.state.usage,
        openAsks: () => 0,
        record(body) {
          self.events.push({ ...body, seq: self.events.length + 1, at: Date.now() });
          applyEvent(self.state, self.events.at(-1));
        },
        sync: async () => {},
        canPrompt: false,
        ...deps,
      });
    },

    ask(
      instructions,
      { id = ++ordinal, subagent = id, persona = {}, schema, submit, signal, ...options } = {},
    ) {
      const ask = {
        nodeId: `ask#1@${id}`,
        subagent: { actorId: `actor#1@${subagent}`, persona },
        instructions,
        ...options,
        schema,
        submit: submit ?? (schema ? { kind: "mono", schema } : { kind: "untyped" }),
      };
      const result = self.agents.answer(ask, signal ?? new AbortController().signal);
      // A test that "crashes" walks away from its asks.
      result.catch(() => {});
      return result;
    },
    async value(instructions, options?) {
      const result = await self.ask(instructions, options);
      expect(result).toMatchObject({ kind: "settled", outcome: { ok: true } });
      return result.outcome.value;
    },
    error: async (instructions, options?) => (await self.ask(instructions, options)).outcome.error,
    fanOut: (count) => Promise.all(Array.from({ length: count }, (_, id) => self.ask(`<<${id}>>`, { id }))),
  };

  fs.mkdirSync(root);
  for (const [name, content] of Object.entries(files)) self.write(name, content);
  self.resume([]);
  onTestFinished(() => {
    self.agents.dispose();
    server.close();
    fs.rmSync(outside, { recursive: true, force: true });
  });
  return self;
}
