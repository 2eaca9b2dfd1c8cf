// The entry that prove.mjs bundles. Arguments: the number of schedules, and the first seed.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { emptyTally, playSchedule } from "./schedule";

/** Schedules share a store and a pool, as runs do. This many keep its objects few. */
const SCHEDULES_PER_STORE = 200;

async function main(count: number, first: number) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-")));
  const [root, home, tally] = [path.join(base, "work"), path.join(base, "home"), emptyTally()];
  fs.mkdirSync(root);
  let seed = first;
  try {
    for (; seed < first + count; seed++) {
      if (seed % SCHEDULES_PER_STORE === 0) fs.rmSync(home, { recursive: true, force: true });
      await playSchedule(seed, root, home, tally);
    }
    console.log(JSON.stringify(tally));
  } catch (error) {
    console.log(`Seed ${seed}: ${error.stack}`);
    process.exitCode = 1;
  }
  fs.rmSync(base, { recursive: true, maxRetries: 5 });
}

void main(Number(process.argv[2]), Number(process.argv[3]));
