// Worktrees on real files and real git, with the journal in memory.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../extension/base/hash";
import { applyEvent } from "../../extension/protocol/state/reducer";
import { emptyRunState } from "../../extension/protocol/state/runState";
import { createWorld } from "../../extension/workspace/world";
import { Origin } from "../../extension/workspace/worktrees/origin";
import { Pool } from "../../extension/workspace/worktrees/pool";
import { Worktrees } from "../../extension/workspace/worktrees/worktrees";

export const emptyJournal = () => ({ events: [], blobs: new Map() });

/** One session of a run. `beforeWrite` is awaited before each sync of the journal and each write of a merge. */
export async function openSession({
  root,
  home,
  ripgrepPath = "",
  buffers,
  journal = emptyJournal(),
  beforeWrite,
}) {
  const state = emptyRunState("dwfrun-test");
  for (const event of journal.events) applyEvent(state, event);
  const real = createWorld({
    root,
    ripgrepPath,
    buffers,
    checkpoints: { home, folder: path.join(home, "store") },
  });
  const session = { isKilled: false };
  const alive = async () => {
    await beforeWrite?.();
    if (session.isKilled) throw new Error("Killed.");
  };
  const world = { ...real, restoreFile: (...args) => alive().then(() => real.restoreFile(...args)) };
  const record = (body) => {
    if (session.isKilled) throw new Error("Killed.");
    journal.events.push({ ...body, seq: state.seq + 1, at: 0 });
    applyEvent(state, journal.events.at(-1));
  };
  const write = (bytes) => (journal.blobs.set(sha256(bytes), Buffer.from(bytes)), sha256(bytes));
  const contents = {
    write,
    put: async (bytes) => write(bytes),
    get: async (hash) => journal.blobs.get(hash),
    sync: async () => {},
  };
  fs.mkdirSync(home, { recursive: true });
  const pool = new Pool(path.join(home, "pool"), async () => true);
  const origin = await Origin.open({ world, pool, home, ripgrepPath, openedRoot: root, runId: state.runId });
  const worktrees = new Worktrees(state, origin, { contents, record, sync: alive });
  const { signal } = new AbortController();
  const recorder = {
    blobs: contents,
    vet: async () => {},
    onChange: async (change) => (record({ type: "file-changed", nodeId: "ask", ...change }), alive()),
  };

  function tree(name) {
    record({ type: "worktree-created", worktree: name });
    const call = (op, ...args) => worktrees.perform({ op, args, worktree: name }, signal, `${op} ${name}`);
    const view = (persona = {}) => worktrees.worldFor({ worktree: name, ...persona }, "ask");
    const onFile =
      (work) =>
      async (file, ...rest) => {
        const own = await view();
        return work(own, own.locate(file), ...rest);
      };
    return {
      ...{ call, view },
      sh: async (line) => (await call("run", "sh", ["-c", line])).stdout,
      merge: () => call("merge"),
      ask: async (op, ...args) => (await (await view()).perform({ op, args, forModel: true }, signal)).value,
      read: onFile(async (own, file) => (await own.readText(file)).text),
      put: onFile((own, file, text) => own.writeFile(file, text, recorder)),
      remove: onFile((own, file) => own.deleteFile(file, recorder)),
      move: onFile((own, file, target) => own.moveFile(file, own.locate(target), recorder)),
    };
  }

  return Object.assign(session, { state, world, pool, contents, journal, worktrees, tree });
}
