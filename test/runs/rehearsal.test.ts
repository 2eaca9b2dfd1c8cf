import fs from "node:fs";
import { expect, test } from "vitest";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import { resolveArgs } from "../../extension/protocol/args";
import { askRange, costRange, requestRange } from "../../extension/protocol/forecast";
import { DEFAULT_SETTINGS } from "../../extension/protocol/settings";
import { forecastOf } from "../../extension/runs/rehearsing/forecast";
import { forecastRows } from "../../extension/wording/forecast";
import { createWorld } from "../../extension/workspace/world";
import { compile } from "../../language-server/compiler";
import { DIST, project } from "../support/project";

async function rehearse(source: string, files = {}, model?: string) {
  const { root } = await project(files);
  const { check, runnable: script } = compile({ source, lower: true });
  expect(check.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const { args } = resolveArgs(check.header, {});
  const { forecast, settlement } = await forecastOf({
    host: { distDir: DIST, models: modelsFromEnv({}) },
    world: createWorld({ root, ripgrepPath: `${DIST}/rg` }),
    origin: { name: "flow", workspace: root, scriptHash: "", script: script!, args, rehearsal: true },
    settings: { ...DEFAULT_SETTINGS, model },
    signal: new AbortController().signal,
  });
  const text = forecastRows(forecast, DEFAULT_SETTINGS).flat(2).join("\n");
  return { forecast, text, asks: askRange(forecast), ...settlement };
}

test("a repair loop is counted from none to its limit", async () => {
  const { asks, text } = await rehearse(fs.readFileSync("examples/fix-tests.dwf.ts", "utf8"));
  expect(asks).toEqual([0, 4]);
  expect(text).toMatch(/0 to 4 asks, 0 to 24 requests[^]*Phase "Fix": only when a command fails/);
});

test("checks that end a script do not hide the loops after them", async () => {
  const { asks } = await rehearse(`
    const passes = async (target: string) => (await world.run("make", [target])).exitCode === 0;
    if (!(await passes("ready"))) throw new Error("Not ready");
    const [builder, tester] = [agent("builder"), agent("tester")];
    for (let round = 0; !(await passes("build")); round++) {
      if (round === 2) return "no build";
      await builder.ask("Mend the build");
    }
    for (let round = 0; round < 3 && !(await passes("test")); round++) await tester.ask("Mend the tests");`);
  expect(asks).toEqual([0, 5]);
});

test("a repair loop with no limit is pointed out", async () => {
  const { text, status } = await rehearse(
    `const fixer = agent("fixer"); while ((await world.run("make")).exitCode !== 0) await fixer.ask("Mend it");`,
  );
  expect(status).toBe("completed");
  expect(text).toMatch(/or more[^]*each retry loop has a limit/);
});

test("requests follow maxRounds, and money follows the price and the files that are attached", async () => {
  const script =
    'const path = "a.txt"; await agent("a", { maxRounds: 2 }).ask(`Review ${path}`); await agent("b").ask("x");';
  const priced = (text: string, model?: string) => rehearse(script, { "a.txt": text }, model);
  const [small, large] = await Promise.all(
    ["a", "a".repeat(35_000)].map((text) => priced(text, "anthropic/claude-haiku-4-5")),
  );
  expect(requestRange(small.forecast)).toEqual([2, 9]);
  // 10,000 more tokens, at a dollar for a million.
  expect(costRange(large.forecast)![0] - costRange(small.forecast)![0]).toBeCloseTo(0.01, 4);
  expect((await priced("a")).text).toContain("cost unknown");
});

test.each([
  [
    `const listed = await world.run("gh", ["pr", "list"]);\nawait world.run("true");\nreturn JSON.parse(listed.stdout);`,
    /`gh pr list` on line 1, which was skipped[^]*rehearsal: /,
  ],
  [
    `const { stdout } = await world.run("git", ["tag"]);\nawait agent("a").ask("x");\nif (!stdout) throw new Error("No tags");`,
    /No tags\nThe likely cause is `git tag`/,
  ],
  [
    `const { n } = await agent("Counter").ask<{ n: number }>("x");\nthrow new Error("Bad " + n);`,
    /made-up answer of Counter on line 1/,
  ],
  [`await world.run("true");\nawait files.read("absent.txt");`, /^(?![^]*likely cause)/],
])("a failure names what is behind it: %s", async (script, message) => {
  expect((await rehearse(script)).error.message).toMatch(message);
});

const PROBE = (options: string) => `phase("Probe");
  const head = await world.run("git", ["rev-parse", "HEAD"], { ${options} });
  if (head.stdout === "") return "no head";
  phase("Work");
  return await agent("worker").ask("Go");`;

test("what was not reached is named with its cause, until the script supplies the output", async () => {
  expect((await rehearse(PROBE(""))).text).toMatch(
    /0 asks, or more[^]*Phase "Work": it depends on `git rev-parse HEAD` on line 2, which was skipped/,
  );
  const supplied = await rehearse(PROBE(`rehearsal: { stdout: "abc" }`));
  expect([supplied.asks, supplied.forecast.unreached]).toEqual([[1, 1], []]);
});

test.each([
  [
    `for (const path of await files.glob("*.rs")) await agent(path).ask("x");`,
    /line 1\): it depends on what `.*glob.*` found/,
  ],
  [
    `if (await agent("Judge").ask<boolean>("Bad?"))\nawait world.run("git", ["revert"]);`,
    /`git revert` \(line 2\): it depends on the made-up answer of Judge/,
  ],
  [
    `if (run.resumedFrom) await agent("Again").ask("x");`,
    /An ask to Again \(line 1\): it depends on `run.resumedFrom` on line 1/,
  ],
  [
    `if ((await world.run("make")).exitCode) return;\nawait agent("a").ask("x");\nif (run.resumedFrom) await agent("Again").ask("x");`,
    /Again \(line 3\): it depends on `run.resumedFrom`/,
  ],
  [`if (run.id) return;\nawait agent("Again").ask("x");`, /the script's own conditions/],
  [
    `JSON.parse("{");\nphase("Later"); await agent("a").ask("x");`,
    /Phase "Later": the rehearsal ended before it/,
  ],
])("other reasons: %s", async (script, reason) => expect((await rehearse(script)).text).toMatch(reason));

test("a real run ignores a supplied output, and adding one does not stop a command being reused", async () => {
  const p = await project();
  const script = (options) => `return (await world.run("echo", ["real"], { ${options} })).stdout;`;
  const first = await p.run(script(`rehearsal: { stdout: "made up" }`));
  const second = await p.dwf("amend", first.runId, p.write("flow.dwf.ts", script("")), "--yes", "--json");
  expect([first.settlement.value, second.all("node-reused").length]).toEqual(["real\n", 1]);
});

test("texts are empty at times, so that a loop ends and the main path is shown", async () => {
  const { value } = await rehearse(`
    if ((await agent("checker").ask<{ error: string }>("Check")).error) return "gave up";
    let rounds = 1;
    while ((await agent(\`critic-\${rounds}\`).ask<{ feedback: string }>("Review")).feedback !== "") rounds++;
    const parts = await Promise.all([1, 2, 3, 4, 5, 6].map(() => agent().ask<{ topic: string }>("Pick")));
    return [rounds, new Set(parts.map(({ topic }) => topic)).size];`);
  expect(value).toEqual([3, 6]);
});

test("a placeholder stands in for a file that a skipped step would make, and for no other", async () => {
  const { value, forecast } = await rehearse(`
    const { path } = await agent("writer").ask<{ path: string }>("Write notes.md, and a report");
    await artifact.file("report", path);
    const read = (name: string) => files.read(name).then(() => true, () => false);
    return [await read(path), await read("notes.md"), await read("settings.json")];`);
  expect([value, forecast.placeholders]).toEqual([
    [true, true, false],
    ["path-1", "notes.md"],
  ]);
});

test("a sleep takes no time, but does not win a race against work", async () => {
  const { value } = await rehearse(`
    const work = async () => { for (const n of [1, 2, 3]) { await agent().ask("x"); await sleep(1000); } return "done"; };
    return [await Promise.race([sleep(60_000), work()]), await Promise.race([work(), sleep(1500).then(() => "late")])];`);
  expect(value).toEqual(["done", "late"]);
});

test("the terminal prints each step under its own phase, and ends with the estimate", async () => {
  const p = await project();
  const script = `const found = channel<string>();
    await Promise.all([
      future(async () => { phase("Hunt"); const hunter = agent("hunter"); for (const n of [1, 2, 3]) found.send(await hunter.ask("x")); found.close(); }),
      future(async () => { phase("Confirm"); const judge = agent("judge"); for await (const bug of found) await judge.ask(bug); }),
    ]);`;
  const { stdout } = await p.dwf("run", p.write("f.dwf.ts", script), "--rehearse", "--yes");
  const under = stdout
    .split("▸ ")
    .slice(1)
    .flatMap((part) => [...part.matchAll(/✓ (\w+)/g)].map(([, name]) => `${/\w+/.exec(part)} ${name}`));
  expect(under.toSorted()).toEqual([...Array(3).fill("Confirm judge"), ...Array(3).fill("Hunt hunter")]);
  expect(stdout).toMatch(/Estimate +6 asks, 6 to 36 requests/);
  const [{ runId }] = (await p.dwf("runs", "--json")).json;
  expect((await p.show(runId)).estimate).toEqual({ asks: [6, 6], requests: [6, 36] });
  expect(p.server.requests).toEqual([]);
});
