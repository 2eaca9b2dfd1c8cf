// DWF_SCHEDULES sets how many schedules run, and DWF_SEED the first one's number.
import assert from "node:assert/strict";
import { expect, onTestFinished, test } from "vitest";
import type { RunEvent } from "../../../extension/protocol/events";
import { compiled } from "../../support/launch";
import { claimRejections } from "./simulation/child";
import { seeded } from "./simulation/random";
import { randomScript } from "./simulation/scripts";
import { openSession, type Session } from "./simulation/session";

const SCHEDULES = Number(process.env.DWF_SCHEDULES ?? 100);
const FIRST = Number(process.env.DWF_SEED ?? 0);
const SCHEDULES_PER_SCRIPT = 5;

const settlementsIn = (events: RunEvent[]) => events.filter((event) => event.type === "node-settled");
const assertDistinct = (items: unknown[], what: string) =>
  assert.equal(new Set(items).size, items.length, what);

function check({ journal, settlement, performed, faults }: Session, history: RunEvent[]): void {
  assert.deepEqual(faults, []);
  assert(settlement.status === "completed", JSON.stringify(settlement));
  const { seen, said } = settlement.value as { seen: string[]; said: string[] };
  const settlements = settlementsIn(journal);
  assertDistinct(
    settlements.map(({ nodeId }) => nodeId),
    "a step settled twice",
  );
  assertDistinct(performed, "a step ran twice in one session");

  const results = settlements.map(({ outcome }) =>
    JSON.stringify(outcome.ok ? outcome.value : outcome.error.message),
  );
  assert.deepEqual(
    seen,
    results.slice(0, seen.length),
    "the script did not see what was recorded, in its order",
  );
  const finished = results.slice(0, settlementsIn(history).length);
  const repeated = performed.filter((input) => finished.some((result) => result.startsWith(`"${input} `)));
  assert.deepEqual(repeated, [], "finished steps ran again");

  const shown = journal.flatMap((event) =>
    event.type === "log" ? event.message : event.type === "report" ? event.item : [],
  );
  // A branch that lost a race may still speak in the instant after the script returns.
  assert.deepEqual(shown.slice(0, said.length), said, "logs and reports did not show once each");
  assertDistinct(shown, "a log or report showed twice");
  const once = journal.flatMap((event) =>
    event.type === "actor-created" ? event.actorId : event.type === "artifact-published" ? event.nodeId : [],
  );
  assertDistinct(once, "a subagent or artifact was recorded twice");
  const phases = journal.flatMap((event) => (event.type === "phase-entered" ? event.name : []));
  assert(
    phases.every((name, index) => name !== phases[index - 1]),
    "a phase showed twice",
  );
}

test(
  `${SCHEDULES} random schedules survive a crash at every journal write`,
  { timeout: 60_000 + SCHEDULES * 1000 },
  async () => {
    onTestFinished(claimRejections());
    let script;
    let crashes = 0;
    for (let seed = FIRST; seed < FIRST + SCHEDULES; seed++) {
      const source = randomScript(seeded(Math.floor(seed / SCHEDULES_PER_SCRIPT)));
      if (script?.source !== source) script = compiled(source);
      const random = seeded(seed);
      const resume = async (history: RunEvent[]) => {
        const session = await openSession(script, history, random);
        check(session, history);
        return session.journal;
      };
      try {
        const journal = await resume([]);
        for (let written = 1; written <= journal.length; written++, crashes++) {
          const resumed = await resume(journal.slice(0, written));
          if (random(8) === 0) await resume(resumed.slice(0, written + random(resumed.length - written + 1)));
        }
      } catch (error) {
        throw new Error(`DWF_SEED=${seed} fails on this script:\n${source}`, { cause: error });
      }
    }
    if (process.env.DWF_SCHEDULES) console.log(`${SCHEDULES} schedules, ${crashes} crashes`);
    expect(crashes).toBeGreaterThan(SCHEDULES * 10);
  },
);
