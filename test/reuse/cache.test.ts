import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CacheFolder } from "../../extension/reuse/cache/cacheFolder";
import { launchOf } from "../support/launch";
import { call, say, steps } from "../support/modelServer";
import { lineage, review, sources, worker } from "./lineage";

type Lineage = Awaited<ReturnType<typeof lineage>>;

async function asked(p: Lineage, script: string) {
  p.server.requests.length = 0;
  expect((await p.run(script)).status).toBe("completed");
  return [...new Set(p.server.tags())].sort();
}

const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());

test("a cached ask is marked with what it saved, keeps its transcript, and its subagent goes on from it", async () => {
  const script = (next: string) =>
    `const a = agent("a"); await a.ask("<<read src/a.txt>>"); await a.ask("<<${next}>>");`;
  const p = await lineage();
  await p.run(script("one"));
  p.server.requests.length = 0;
  const { runId, steps, reused } = await p.run(script("two"));
  expect(steps["ask#1@1"]).toMatchObject({
    reused: "cached",
    saved: { requests: 2 },
    usage: { requests: 0 },
  });
  expect([reused.asks, p.server.requests.map(({ text }) => /bug in a[^]*<<two>>/.test(text))]).toEqual([
    1,
    [true],
  ]);
  const { transcript } = (await p.runs.load(runId)).events.find((event) => event.type === "node-reused")!;
  expect((await p.runs.reusedTranscript(runId, transcript!)).at(-1)).toMatchObject({ text: "1\tbug in a" });
});

test("a file that was missing, a listing and a search are each looked at again", async () => {
  const script = `await Promise.all(["read new.txt", "grep needle", "list"].map((task) => agent().ask("<<" + task + ">>")));`;
  const p = await lineage(sources, (seen) =>
    (seen.tag === "list" ? steps(call("list_files", { pattern: "src/*" })) : worker)(seen),
  );
  await asked(p, script);
  expect(await asked(p, script)).toEqual([]);
  p.write("new.txt", "needle");
  expect(await asked(p, script)).toEqual(["grep needle", "read new.txt"]);
  p.write("src/d.txt", "");
  expect(await asked(p, script)).toEqual(["list"]);
});

test("an ask that needed a permission is not cached, nor is the rest of its conversation", async () => {
  const script = `const a = agent("a"); await a.ask("<<read .env>>"); await a.ask("<<think>>");`;
  const p = await lineage({ ".env": "TOKEN=abc" });
  await asked(p, script);
  expect(fs.existsSync(path.join(p.home, "answers"))).toBe(false);
});

test("nor is the rest of a conversation that was carried over, along a chain too", async () => {
  const script = (next: string) =>
    `const a = agent("a"); await a.ask("<<read .env>>"); await a.ask("<<${next}>>");`;
  const p = await lineage({ ".env": "TOKEN=abc" });
  let { runId } = await p.run(script("one"));
  for (const next of ["two", "three"]) {
    const amended = await p.amend(runId, script(next));
    expect([amended.asked, fs.existsSync(path.join(p.home, "answers"))]).toEqual([[next], false]);
    runId = amended.runId;
  }
});

test("a damaged entry is a miss, and a cache that cannot be written costs nothing else", async () => {
  const script = `await agent("a").ask("<<read src/a.txt>>");`;
  const p = await lineage();
  const cache = path.join(p.home, "answers");
  await asked(p, script);
  for (const file of filesIn(cache))
    fs.writeFileSync(file, fs.readFileSync(file, "latin1").replace("bug", "bag"), "latin1");
  expect([await asked(p, script), await asked(p, script)]).toEqual([["read src/a.txt"], []]);
  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(cache, "");
  expect(await asked(p, script)).toEqual(["read src/a.txt"]);
});

test("deleting a run removes its entries, and leaves the runs that reused them whole", async () => {
  const p = await lineage();
  const [first, second] = [await p.run(review()), await p.run(review())];
  await p.runs.delete(first.runId);
  expect((await p.dwf("cache", "--json")).json).toMatchObject({ entries: 0 });
  expect((await p.amend(second.runId, review("at length"))).asked).toEqual(["sum"]);
});

test("Ask Again redoes one ask and what depends on it, and its answer is the one that later runs get", async () => {
  let serial = 0;
  const p = await lineage({}, ({ tag, text }) =>
    say(tag === "sum" ? text.split(">>").at(-1)! : `${tag} ${++serial}`),
  );
  const script = `const notes = [await agent("a").ask("<<a>>"), await agent("b").ask("<<b>>")];
    return await agent("writer").ask("<<sum>>" + notes.join());`;
  const { runId } = await p.run(script);
  await expect(p.amend(runId, undefined, { askAgain: ["nobody"] })).rejects.toThrow("no ask");
  const again = await p.amend(runId, undefined, { askAgain: ["a"] });
  expect([again.asked, again.value]).toEqual([["a", "sum"], expect.stringContaining("a 3,b 2")]);
  expect((await p.run(script)).value).toEqual(again.value);
});

test("a plan runs no script that the user has neither approved nor asked it to", async () => {
  const p = await lineage();
  const launch = launchOf(review());
  expect(await p.runs.plan(launch, false)).toMatchObject({ isSkipped: true });
  const { runId } = await p.run(review());
  p.write("src/b.txt", "mended");
  expect(await p.runs.plan(launch, false)).toMatchObject({
    isWhole: false,
    steps: [
      { fate: "reuse", cached: true },
      { fate: "again", reason: { path: "src/b.txt" } },
      { fate: "reuse" },
    ],
  });
  expect(await p.runs.planAmend(runId, launchOf(review("anew")), false)).toMatchObject({ isSkipped: true });
});

test("a script that polls while it waits for an ask does not hold the ask back", async () => {
  const p = await lineage();
  const script = `let done = false;
    void agent("a").ask("<<think>>").then(() => (done = true));
    while (!done) await files.read("src/a.txt");`;
  expect((await p.runs.plan(launchOf(script), true)).steps).toMatchObject([{ fate: "again" }]);
  expect(await asked(p, script)).toEqual(["think"]);
});

test("an amend shares long results with its predecessor, and has them once that is deleted", async () => {
  const long = `bug ${randomBytes(25_000).toString("hex")}`;
  const p = await lineage({ "a.txt": long }, (seen) =>
    (seen.tag === "work"
      ? steps(call("read_file", { path: "a.txt" }), call("write_file", { path: "b.txt", content: "b" }))
      : worker)(seen),
  );
  const script = (more: string) => `const a = agent("a"); await a.ask("<<work>>"); ${more}`;
  const first = await p.run(script(""));
  const second = await p.amend(first.runId, script("// again"));
  const unshared = filesIn(p.runs.folderOf(second.runId)).filter(
    (file) => file.includes("blobs") && fs.statSync(file).nlink === 1,
  );
  expect(unshared.reduce((bytes, file) => bytes + fs.statSync(file).size, 0)).toBeLessThan(5000);
  await p.runs.delete(first.runId);
  const third = await p.amend(second.runId, script(`await a.ask("<<more>>");`));
  expect([third.asked, p.server.requests[0].text.includes(long)]).toEqual([["more"], true]);
});

test("the cache stays within its limit, drops what was used longest ago, and touches no other file", async () => {
  const p = await lineage({ "cache/abc/notes.txt": "mine" });
  const cache = new CacheFolder(p.at("cache"), 100 * 4096);
  const keys = Array.from({ length: 300 }, () => randomBytes(16).toString("hex"));
  const favourite = cache.add(keys[0], Buffer.from("x"))!;
  fs.utimesSync(favourite, 2e9, 2e9);
  for (const key of keys.slice(1)) cache.add(key, Buffer.from(key));
  await cache.swept();
  expect((await cache.size()).bytes).toBeLessThanOrEqual(cache.limitBytes);
  expect([0, 1, 299].map((at) => [...cache.entries(keys[at])].length)).toEqual([1, 0, 1]);
  await cache.shrinkTo(0);
  expect([(await cache.size()).entries, p.read("cache/abc/notes.txt")]).toEqual([0, "mine"]);
});
