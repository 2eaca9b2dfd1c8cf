// DWF_KILLS sets how many times a real process is killed.
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import type { RunEvent } from "../../extension/protocol/events";
import { seeded } from "../runtime/engine/simulation/random";
import { say } from "../support/modelServer";
import { type Dwf, project } from "../support/project";

const KILLS = Number(process.env.DWF_KILLS ?? 4);
const [LANES, ROUNDS] = [4, 12];

// It records more than a tail holds, so folds come mid-run as well as at the end.
const SCRIPT = `
const order: string[] = [];
await Promise.all(Array.from({ length: ${LANES} }, async (_, lane) => {
  const worker = agent("worker " + lane, { readOnly: true });
  for (let round = 0; round < ${ROUNDS}; round++) {
    for (const name of ["inline.txt", "inline.txt", "blob.txt"]) await files.read(name);
    const answer = await worker.ask("<<" + lane + "." + round + ">> after " + order.length);
    order.push(answer);
    report(answer);
  }
  await artifact.markdown("progress", order.join(" "));
}));
return order;`;

/** Resolves when the fold's new database appears under either of its names. */
function folding(folder: string, name: string, signal: AbortSignal): Promise<true> {
  return new Promise((resolve) =>
    fs.watch(folder, { signal }, (_type, changed) => changed === name && resolve(true)),
  );
}

const answersIn = (events: RunEvent[]) =>
  events.flatMap((event) =>
    event.type === "node-settled" && event.nodeId.startsWith("ask") && event.outcome.ok
      ? [event.outcome.value]
      : [],
  );

test.skipIf(process.platform === "win32")(
  `${KILLS} kills at random moments lose nothing`,
  { timeout: 60_000 + KILLS * 10_000 },
  async () => {
    const random = seeded(KILLS);
    const files = { "inline.txt": "i".repeat(110_000), "blob.txt": "b".repeat(140_000) };
    const { startRun, start, openRuns, server } = await project(files, ({ tag }) =>
      say(`${tag}=${random(1e9)}`),
    );
    const runs = openRuns();
    const tally = { kills: 0, midFold: 0, runs: 0 };

    async function killSoon(owner: Dwf, folder: string): Promise<void> {
      const watch = new AbortController();
      const moment = [
        () => once(owner.child.stdout!, "data").then(() => sleep(random(300))),
        () => folding(folder, ".journal.sqlite.tmp", watch.signal),
        () => sleep(random(700)),
        () => folding(folder, "journal.sqlite", watch.signal),
      ];
      const atFold = await Promise.race([moment[tally.kills % moment.length](), owner.ended]);
      const ended = owner.kill();
      watch.abort();
      if ((await ended).code !== null) return;
      tally.kills++;
      if (atFold === true) tally.midFold++;
    }

    while (tally.kills < KILLS) {
      let owner = startRun(SCRIPT, "--max-requests", "10000");
      const { runId } = await owner.event("run-started");
      const folder = runs.folderOf(runId);
      let recorded: RunEvent[] = [];
      for (;;) {
        await (tally.kills < KILLS ? killSoon(owner, folder) : owner.ended);
        expect([owner.stderr, owner.code ?? 0]).toEqual(["", 0]);
        const { state, events } = await runs.load(runId);
        const asked = server.requests.splice(0).map(({ tag }) => tag);
        const answered = answersIn(recorded).map((answer) => String(answer).split("=")[0]);
        expect(
          asked.filter((tag) => answered.includes(tag!)),
          "answers bought twice",
        ).toEqual([]);
        const known = [...recorded, ...owner.events];
        const lost = known.filter((event) => !isDeepStrictEqual(events[event.seq - 1], event));
        expect(
          lost.map(({ seq }) => seq),
          "records lost",
        ).toEqual([]);
        if (state.status === "completed") {
          expect(state.value).toHaveLength(LANES * ROUNDS);
          expect([answersIn(events), state.reports.map(({ item }) => item)]).toEqual([
            state.value,
            state.value,
          ]);
          expect(state.artifacts.map(({ version }) => version)).toEqual([1, 2, 3, 4]);
          break;
        }
        expect(state.reason).toBe("interrupted");
        recorded = events.slice(0, -1);
        owner = start("resume", runId, "--yes", "--json");
      }
      await runs.delete(runId);
      tally.runs++;
    }
    if (process.env.DWF_KILLS) console.log(tally);
    expect(tally.midFold).toBeGreaterThan(0);
  },
);
