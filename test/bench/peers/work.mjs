// What a peer's process does. `crash` records its steps and dies in one more, which `resume` then takes.
import assert from "node:assert";
import fs from "node:fs";

export const job = JSON.parse(process.argv[2]);
const total = job.phase === "crash" || job.phase === "resume" ? job.steps + 1 : job.steps;
let executed = 0;

export async function readFile(index) {
  if (job.phase === "crash" && index === job.steps) process.kill(process.pid, "SIGKILL");
  executed++;
  return fs.readFileSync("step.txt", "utf8");
}

export async function drive(step) {
  let next = 0;
  let bytes = 0;
  async function lane() {
    while (next < total) {
      const text = await step(next++);
      bytes += text.length;
    }
  }
  await Promise.all(Array.from({ length: job.phase === "fanout" ? 16 : 1 }, lane));
  return bytes;
}

export function finish(bytes) {
  assert.equal(bytes, total * 200);
  assert.equal(executed, job.phase === "resume" ? 1 : total);
  process.exit();
}
