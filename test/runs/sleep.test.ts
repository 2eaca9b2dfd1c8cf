import { expect, test } from "vitest";
import { project } from "../support/project";

const lastAt = (dwf, type) => dwf.all(type).at(-1).at;

test("a resume waits only for what is left of a sleep", async () => {
  const p = await project();
  const first = p.startRun(`await sleep(4000); return "woke";`);
  const began = await first.event("node-dispatched");
  await first.kill("SIGINT");
  expect(first.settlement.status).toBe("stopped");
  const resumed = await p.resume(first.runId);
  expect(resumed.settlement.value).toBe("woke");
  expect(lastAt(resumed, "node-settled")).toBeGreaterThanOrEqual(began.at + 4000);
  expect(lastAt(resumed, "node-settled")).toBeLessThan(lastAt(resumed, "node-dispatched") + 4000);
});

test("a sleep holds up only its branch, and does not outlast the script", async () => {
  const p = await project({ a: "text" });
  const run = await p.run(`return await Promise.race([sleep(2 ** 40), files.read("a")]);`);
  expect(run.settlement.value).toBe("text");
});

test("a rehearsal skips a sleep", async () => {
  const p = await project();
  expect((await p.run(`await sleep(3_600_000); return 1;`, "--rehearse")).settlement.value).toBe(1);
});

test("an amend sleeps again only after something that ran again", async () => {
  const p = await project();
  const script = (word, end) => `await agent("a").ask("${word}"); await sleep(50); return ${end};`;
  const amend = (run, text) => p.dwf("amend", run.runId, p.write("flow.dwf.ts", text), "--yes", "--json");
  const reused = (run) => run.all("node-reused").map(({ nodeId }) => nodeId);
  const second = await amend(await p.run(script("one", 1)), script("one", 2));
  expect(reused(second)).toEqual(["ask#1@1", "sleep#1@1"]);
  expect(reused(await amend(second, script("two", 2)))).toEqual([]);
});

test("a time that is no time is refused, and a script may have a sleep of its own", async () => {
  const p = await project();
  expect((await p.run(`await sleep(Number("soon"));`)).settlement.error.message).toMatch(/milliseconds/);
  const own = await p.run(`const sleep = (why: string) => why; return sleep("mine");`);
  expect(own.settlement.value).toBe("mine");
});
