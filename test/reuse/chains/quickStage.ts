// The real session, engine, reuse, subagents, file tools, blobs and cache. What would start a process or write
// a journal is done in memory, which makes a chain some fifty times quicker.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sha256 } from "../../../extension/base/hash";
import type { EventBody, RunEvent } from "../../../extension/protocol/events";
import type { ReuseChoices } from "../../../extension/protocol/reuse";
import type { RunnableScript } from "../../../extension/protocol/script";
import { applyEvent } from "../../../extension/protocol/state/reducer";
import { emptyRunState } from "../../../extension/protocol/state/runState";
import type { WorldCall } from "../../../extension/protocol/world";
import { removeListedEntries } from "../../../extension/runs/store/cachedEntries";
import type { Launch, RunListener, RunsHost, StoredRun } from "../../../extension/runs/api";
import { dryRun, Predecessor } from "../../../extension/runs/reusing/amending";
import { openReuse } from "../../../extension/runs/reusing/sessionReuse";
import { Session } from "../../../extension/runs/session/session";
import type { ScriptPort } from "../../../extension/runtime/engine/ports";
import { Blobs } from "../../../extension/runtime/journal/blobs";
import { createWorld, type World } from "../../../extension/workspace/world";
import { FILES } from "./programs";
import { filesIn, type OpenStage, writeFiles } from "./stage";

interface Repository {
  head: number;
  committed: Record<string, string>;
}

function worldOn(root: string, repository: Repository): World {
  const real = createWorld({ root, ripgrepPath: "" });
  function tool([name, what]: string[]) {
    if (name === "format") writeFiles(root, { "c.txt": "tidy" });
    if (name === "build") writeFiles(root, { out: what });
    const stdout = name === "check" ? [...Object.values(filesIn(root)), repository.head].join("|") : "";
    return {
      exitCode: Number(name === "flaky" && !fs.existsSync(path.join(root, "installed"))),
      stdout,
      stderr: "",
    };
  }
  function query({ op }: WorldCall) {
    const files = Object.entries(filesIn(root, FILES));
    if (op === "grep")
      return files
        .filter(([, text]) => text.includes("red"))
        .map(([path, text]) => ({ path, line: 1, text }));
    return files.filter(([name, text]) => text !== repository.committed[name]).map(([name]) => name);
  }
  const differences = (from: object, to: Record<string, string>) =>
    Object.entries(from).flatMap(([path, text]) =>
      text === to[path] ? [] : { path, before: `100644 ${text}`, after: `100644 ${to[path]}` },
    );
  const checkpoints = {
    take: async () =>
      JSON.stringify([filesIn(root, [...FILES, "AGENTS.md"]), { HEAD: `${repository.head}` }]),
    async compare(...ids: string[]) {
      const [from, to] = ids.map((id) => JSON.parse(id));
      return { files: differences(from[0], to[0]), index: [], refs: differences(from[1], to[1]) };
    },
    hashesOf: async (versions: string[]) =>
      versions.map((version) => sha256(version.slice("100644 ".length))),
    whileAlive: (_runId: string, work: () => unknown) => work(),
    endOfWork: async () => 0,
    lostWork: async () => [],
    privateModesOf: async () => new Map(),
    keep: async () => {},
  };
  return {
    ...real,
    checkpoints: checkpoints as never,
    aliasesOf: async () => [],
    isRunLater: async () => false,
    secretFilter: async () => (text) => text,
    basisOf: async () => `${repository.head}`,
    runShell: async (line) => ({ ...tool(line.split(" ").slice(2)), timedOut: false, clipped: false }),
    async perform(call, signal) {
      if (call.op === "read") return real.perform(call, signal);
      if (call.op === "run") return { value: tool((call.args[1] as string[]).slice(1)), saw: [] };
      const value = query(call);
      return { value, saw: [{ kind: "query", call, hash: sha256(JSON.stringify(value)) }] };
    },
  };
}

export function quickStage(script: RunnableScript, sandbox: () => ScriptPort): OpenStage {
  return (models) => {
    const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-")));
    const root = path.join(base, "work");
    fs.mkdirSync(root);
    const repository: Repository = { head: 0, committed: {} };
    const host: RunsHost = { workspace: root, home: base, distDir: "", models, canPrompt: false };
    const store = { folderOf: (runId: string) => path.join(base, runId) } as never;
    const stored = new Map<string, StoredRun>();
    const sessions = new Map<string, Session>();
    const contextOf = (launch: Launch) => ({
      host,
      store,
      launch,
      sandbox,
      world: worldOn(root, repository),
    });
    const predecessor = (runId: string, launch: Launch) =>
      Predecessor.open(contextOf(launch), stored.get(runId)!);

    async function open(runId: string, opening: EventBody[], choices?: ReuseChoices, listener?: RunListener) {
      const { state, events } = stored.get(runId)!;
      const [history, folder, world] = [[...events], path.join(base, runId), worldOn(root, repository)];
      const recorder = {
        state,
        writer: { blobs: new Blobs(folder) },
        onRecorded: (event: RunEvent): unknown => event,
        sync: async () => {},
        close: async () => {},
        record(body: EventBody) {
          const event = { ...body, seq: state.seq + 1, at: 0 };
          events.push(event.type === "run-launched" ? event : JSON.parse(JSON.stringify(event)));
          applyEvent(state, event);
          recorder.onRecorded(event);
          queueMicrotask(() => listener?.([event], state));
        },
      };
      for (const event of opening) recorder.record(event);
      const reuse = await openReuse(host, world, recorder as never, folder, { history, opening, choices });
      const session = new Session({
        host,
        store,
        recorder: recorder as never,
        sandbox: sandbox(),
        world,
        reuse,
        history: reuse.history,
      });
      sessions.set(runId, session);
      return session;
    }

    async function start(
      launch: Launch,
      listener?: RunListener,
      amends?: { runId: string; choices: ReuseChoices },
    ) {
      const runId = `dwfrun-${stored.size}`;
      const { settings, ...origin } = launch;
      stored.set(runId, { state: emptyRunState(runId), events: [] });
      fs.mkdirSync(path.join(base, runId));
      const opening: EventBody[] = [
        { type: "run-started", runId, settings },
        {
          type: "run-launched",
          ...origin,
          script: { ...script, graphs: undefined },
          workspace: root,
          scriptHash: "",
        },
      ];
      if (amends) opening.push(await (await predecessor(amends.runId, launch)).handOn(runId, amends.choices));
      return open(runId, opening, undefined, listener);
    }

    return {
      root,
      runs: {
        start,
        amend: (runId, launch, choices = {}, listener) => start(launch, listener, { runId, choices }),
        resume: (runId, _options, listener) =>
          open(
            runId,
            [{ type: "run-started", runId, settings: stored.get(runId)!.state.settings }],
            {},
            listener,
          ),
        plan: (launch) => dryRun(contextOf(launch)),
        planAmend: async (runId, launch) => (await predecessor(runId, launch)).plan(true),
        control: (runId, request) => sessions.get(runId)!.control(request),
        async delete(runId) {
          removeListedEntries(path.join(base, runId));
          fs.rmSync(path.join(base, runId), { recursive: true });
        },
      },
      eventsOf: async (runId) => stored.get(runId)!.events,
      scriptFor: (steps) => ({ script, args: { steps: steps as never } }),
      commit: () =>
        void Object.assign(repository, { head: repository.head + 1, committed: filesIn(root, FILES) }),
      head: () => `${repository.head}`,
      close: async () => fs.rmSync(base, { recursive: true }),
    };
  };
}
