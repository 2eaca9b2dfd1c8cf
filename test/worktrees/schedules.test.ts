import { expect, test } from "vitest";
import { sandbox } from "../workspace/sandbox";
import { playSchedule } from "./schedule";

const [FIRST, COUNT] = [Number(process.env.DWF_FIRST_SEED ?? 1), Number(process.env.DWF_SCHEDULES ?? 25)];

test(
  "the workspace ends as the merges said, whatever is saved or killed",
  { timeout: 60_000 + COUNT * 3000 },
  async () => {
    const { world, at } = sandbox();
    let tally;
    for (let seed = FIRST; seed < FIRST + COUNT; seed++)
      tally = await playSchedule(seed, world.root, at("../home"), tally);
    if (process.env.DWF_SCHEDULES) console.log(tally);
    for (const count of Object.values(tally)) expect(count).toBeGreaterThan(0);
  },
);
