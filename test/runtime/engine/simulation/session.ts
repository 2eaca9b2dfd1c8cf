import { setImmediate as nextTurn } from "node:timers/promises";
import { Engine } from "../../../../extension/runtime/engine/engine";
import type { EnginePorts } from "../../../../extension/runtime/engine/ports";
import type { AskResult } from "../../../../extension/protocol/ask";
import type { RunEvent, RunOrigin, Settlement } from "../../../../extension/protocol/events";
import type { RunnableScript } from "../../../../extension/protocol/script";
import { SimulatedChild } from "./child";
import { pick, type Random } from "./random";

export interface Session {
  /** The history, then what this session added. */
  journal: RunEvent[];
  settlement: Settlement;
  /** The input of each step that was really carried out. */
  performed: string[];
  faults: string[];
}

let results = 0;

/** Runs the real engine to its settlement, with every step and message taking a random turn. */
export async function openSession(
  script: RunnableScript,
  history: RunEvent[],
  random: Random,
): Promise<Session> {
  const journal = [...history];
  const [performed, faults]: string[][] = [[], []];
  const inFlight = new Set<() => void>();
  const busyActors = new Set<string>();
  const concurrency = 1 + random(3);
  let synced = journal.length;

  const later = (signal?: AbortSignal) =>
    new Promise<void>((resolve, reject) => {
      const complete = () => void (inFlight.delete(complete) && resolve());
      inFlight.add(complete);
      signal?.addEventListener("abort", () => inFlight.delete(complete) && reject(new Error("Aborted")));
    });

  /** No two results are alike, so a step that ran twice cannot pass for one that ran once. */
  async function perform(input: string, signal: AbortSignal): Promise<string> {
    performed.push(input);
    await later(signal);
    if (random(4) === 0) throw new Error(`${input} failed ${++results}`);
    return `${input} gave ${++results}`;
  }
  const settled = (value: string): AskResult => ({ kind: "settled", outcome: { ok: true, value } });

  const ports: EnginePorts = {
    journal: {
      record: (body) => journal.push(JSON.parse(JSON.stringify({ seq: journal.length + 1, at: 0, ...body }))),
      async sync() {
        const length = journal.length;
        await later();
        synced = Math.max(synced, length);
      },
    },
    agents: {
      async answer({ subagent, instructions }, signal) {
        if (busyActors.has(subagent.actorId)) faults.push(`${subagent.actorId} got two asks at once`);
        if (busyActors.add(subagent.actorId).size > concurrency) faults.push("too many asks at once");
        return settled(
          await perform(instructions, signal).finally(() => busyActors.delete(subagent.actorId)),
        );
      },
      askUser: async ({ question }, signal) => settled(await perform(question, signal)),
    },
    world: {
      async perform({ op, args }, signal) {
        const input = String(op === "run" ? args[1] : args[0]);
        if (op === "run" && !isDispatched(journal.slice(0, synced), input))
          faults.push(`${input} ran unsynced`);
        return { outcome: { ok: true, value: await perform(input, signal) }, saw: [] };
      },
    },
    artifacts: {
      async store(name, source) {
        if (source.kind === "markdown") performed.push(source.content);
        await later();
        return { file: name };
      },
    },
  };

  const engine = new Engine({ runId: "dwfrun-simulated", ports, history, concurrency: () => concurrency });
  const origin: RunOrigin = { name: "", workspace: "", scriptHash: "", script, args: {}, rehearsal: false };
  function attach(): SimulatedChild {
    const fresh = new SimulatedChild(({ nodeId }) => {
      const isRecorded = journal.some((event) => event.type === "node-settled" && event.nodeId === nodeId);
      if (!isRecorded) faults.push(`${nodeId} was delivered before it was recorded`);
    });
    engine.attach(fresh, origin, [...journal]);
    return fresh;
  }

  let child = attach();
  let settlement: Settlement | undefined;
  void engine.settled.then((ending) => (settlement = ending));
  // As after a code fill: a new child replays while the steps in flight go on.
  const restartAt = random(4) === 0 ? random(60) : -1;
  for (let turn = 0, watched = history.length; ; turn++) {
    await nextTurn();
    if (settlement) return { journal, settlement, performed, faults };
    for (const event of journal.slice(watched)) {
      if (event.type === "hole-reached")
        void later().then(() => engine.fillHole(event.holeId, `filled ${++results}`));
      if (event.type === "node-queued" && random(10) === 0)
        void later().then(() => engine.stopAsk(event.nodeId));
    }
    watched = journal.length;
    const pipeMoves = child.moves();
    const moves = pipeMoves.length > 0 && random(3) > 0 ? pipeMoves : [...pipeMoves, ...inFlight];
    if (moves.length === 0) throw new Error("The run hangs: it has not settled, and nothing can happen.");
    if (turn === restartAt && pipeMoves.length > 0) child = attach();
    else pick(random, moves)();
  }
}

function isDispatched(events: RunEvent[], input: string): boolean {
  const queuedAt = events.findLastIndex(
    (event) => event.type === "node-queued" && JSON.stringify(event.input).includes(`"${input}"`),
  );
  const { nodeId } = (events[queuedAt] ?? {}) as { nodeId?: string };
  return events.slice(queuedAt).some((event) => event.type === "node-dispatched" && event.nodeId === nodeId);
}
