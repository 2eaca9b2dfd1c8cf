// One run's process: real subagents on real files, which stop at each gate until the test lets them on.
import fs from "node:fs";
import { AsyncLocalStorage } from "node:async_hooks";
import { createAgentPool } from "../../../extension/agent/agentPool";
import { projectInstructions } from "../../../extension/agent/conversation/projectInstructions";
import { sha256 } from "../../../extension/base/hash";
import { DEFAULT_SETTINGS } from "../../../extension/protocol/settings";
import { noUsage } from "../../../extension/protocol/usage";
import { createWorld } from "../../../extension/workspace/world";

const subagent = new AsyncLocalStorage<string>();
const waiting = new Map();

function gate(name, token = subagent.getStore()) {
  process.send({ gate: name, token });
  return new Promise((resolve) => waiting.set(token, resolve));
}

const { open } = fs.promises;
fs.promises.open = async (...args) => {
  const handle = await open(...args);
  const sync = handle.sync.bind(handle);
  await gate("write");
  return Object.assign(handle, { sync: () => sync().then(() => gate("written")) });
};

// Between the last check and the rename nothing is awaited, so here the whole process stands still.
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  process.send({ gate: "rename", token: subagent.getStore() });
  fs.readSync(0, Buffer.alloc(1));
  renameSync(from, to);
};

/** Adds its token to its file, by an edit or by writing back all that it was last shown. */
function reply({ token, path, tool }, messages) {
  const call = (name, input) => ({
    text: "",
    toolCalls: [{ id: "", name, json: JSON.stringify({ path, ...input }) }],
  });
  const last = messages.at(-1).role === "tool" ? messages.at(-1).text : "";
  const lines = [...last.matchAll(/^\d+\t(.*)$/gm)].map(([, line]) => line);
  if (/^(Changed|Created)/.test(last) || lines.includes(token)) return { text: "done", toolCalls: [] };
  if (lines.length === 0 && !last.includes("no such file")) return call("read_file", {});
  if (tool === "edit" && lines.length > 0)
    return call("edit_file", { oldText: lines[0], newText: `${lines[0]}\n${token}` });
  return call("write_file", { content: [...lines, token, ""].join("\n") });
}

async function session({ root, tasks, history }) {
  const model = {
    ...{ id: "scripted", name: "scripted", provider: root, maxInputTokens: 1e6 },
    async send({ messages }) {
      const task = tasks.find(({ token }) => token === messages[1].text);
      await gate("reply", task.token);
      return reply(task, messages);
    },
  };
  const world = createWorld({ root, ripgrepPath: "" });
  const pool = createAgentPool({
    runId: "dwfrun-test",
    models: { list: async () => [], open: async () => model },
    world,
    openAsks: () => 0,
    projectInstructions: () => projectInstructions(world),
    blobs: { put: async (bytes) => sha256(bytes), get: () => Promise.reject(new Error("Not stored.")) },
    settings: () => ({ ...DEFAULT_SETTINGS, model: "scripted" }),
    history,
    usage: noUsage,
    record: (event) => process.send({ event }),
    sync: () => gate("journal"),
    canPrompt: false,
  });
  await Promise.all(
    tasks.map(({ token }) =>
      subagent.run(token, async () => {
        const ask = { nodeId: token, subagent: { actorId: token, persona: {} }, instructions: token };
        const result = await pool.answer(
          { ...ask, submit: { kind: "untyped" } },
          new AbortController().signal,
        );
        process.send({ token, result });
      }),
    ),
  );
  pool.dispose();
}

process.on("message", ({ start, release }) => void (start ? session(start) : waiting.get(release)()));
process.on("disconnect", () => process.exit());
