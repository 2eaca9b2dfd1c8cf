import path from "node:path";
import { describe, expect, test } from "vitest";
import { LineSplitter } from "../../../extension/base/lines";
import { childInvocation } from "../../../extension/runtime/sandbox/spawnOptions";
import { rig } from "../engine/rig";
import { compiled } from "../../support/launch";
import { childrenOf, environmentOf, isAlive, notLinux, sandboxOf } from "../../support/processes";
import { project, until } from "../../support/project";

/** Plain JavaScript, past the compiler, which would refuse most of it first. */
const unchecked = (code: string) => ({ ...compiled(`return await files.read("a.txt");`), code });

test("the child gets a heap cap, no code from strings, the permission model and a bare environment", () => {
  const invoke = (flags: string[], env = {}) =>
    childInvocation("dist", { env, allowedNodeEnvironmentFlags: new Set(flags) });
  const { args, env } = invoke(["--permission"], {
    SystemRoot: "C:\\Windows",
    PATH: "/bin",
    NODE_OPTIONS: "-r x",
  });
  expect(env).toEqual({ ELECTRON_RUN_AS_NODE: "1", SystemRoot: "C:\\Windows" });
  expect(args).toEqual(
    expect.arrayContaining([
      "--max-old-space-size=512",
      "--disallow-code-generation-from-strings",
      "--permission",
    ]),
  );
  expect(args.filter((arg) => arg.startsWith("--allow"))).toEqual([
    `--allow-fs-read=${path.join("dist", "*")}`,
  ]);
  expect(invoke(["--experimental-permission"]).args).toContain("--experimental-permission");
  expect(invoke([]).args.join(" ")).not.toMatch(/permission|allow-fs/);
});

test("every clock and source of chance is banned at run time, while dates still work", async () => {
  const banned = [
    ...["Date.now()", "new Date()", "Date()", "Math.random()", "new (new Date(0).constructor)()"],
    ...["new (class extends Date {})()", "Reflect.construct(Date, [])", "new Intl.DateTimeFormat().format()"],
    ...[
      "new Intl.DateTimeFormat().formatToParts()",
      "performance.now()",
      "crypto.randomUUID()",
      "setTimeout(() => {})",
    ],
    ...[
      "new WeakRef({})",
      "new FinalizationRegistry(() => {})",
      "Atomics.wait",
      "process.pid",
      "require",
      "fetch",
    ],
    ...["eval('1')", "Function('return 1')()"],
  ];
  const attempts = banned.map((source) => `[${JSON.stringify(source)}, () => ${source}]`).join(",");
  const { value } = await (
    await rig()
  ).finish(
    unchecked(`
      const allowed = [${attempts}].filter(([, attempt]) => { try { attempt(); return true; } catch { return false; } });
      const date = new Date(Date.UTC(2020, 1, 2));
      return [allowed.map(([source]) => source), date.toISOString(), date instanceof Date,
        new Intl.DateTimeFormat("en", { timeZone: "UTC" }).format(date), Object.isFrozen(__host.args)];`),
  );
  expect(value).toEqual([[], "2020-02-02T00:00:00.000Z", true, "2/2/2020", true]);
});

test.each([
  ["spins", `for (;;) {}`],
  ["spins on promises", `for (;;) await null;`],
  ["floods the log", `for (;;) log("x".repeat(100));`],
  ["floods the world", `for (;;) void files.read("a.txt");`],
])("a script that %s can be stopped from another process", async (_what, body) => {
  const { startRun, openRuns } = await project({ "a.txt": "a" });
  const owner = startRun(`log("begun"); ${body}`);
  const { runId } = await owner.event("run-started");
  await until(() => owner.stdout.includes('"message":"begun"'));
  await openRuns().control(runId, { kind: "stop", reason: "user" });
  expect((await owner.ended).settlement).toMatchObject({ status: "stopped", reason: "user" });
});

test.each(["new Array(4e6).fill(0.5)", "new Float64Array(4e6)", "new ArrayBuffer(4e7)", "bytes.slice()"])(
  "a script that keeps making %s stops its run, and says why",
  async (value) => {
    const state = await (
      await rig()
    ).finish(
      `const bytes = new Uint8Array(4e7), kept = []; for (let i = 0; i < 99; i++) kept.push(${value});`,
    );
    expect(state).toMatchObject({
      status: "stopped",
      error: { message: expect.stringContaining("out of memory") },
    });
  },
);

test("typed arrays that are let go do not count against the cap", async () => {
  const { value } = await (
    await rig()
  ).finish(`
    let sum = 0;
    for (let i = 0; i < 200; i++) sum += new Uint8Array(1e7).length;
    const doubled = Int32Array.from([1, 2]).map((n) => n * 2);
    return [sum, [...doubled], doubled instanceof Int32Array, ArrayBuffer.isView(doubled)];`);
  expect(value).toEqual([2e9, [2, 4], true, true]);
});

test("a value too large for the pipe stops the run, and says why", async () => {
  const state = await (await rig()).finish(`return "x".repeat(65 * 2 ** 20);`);
  expect(state.error?.message).toContain("over 64 MiB");
});

describe.skipIf(notLinux)("processes", () => {
  test("the child has no part of its owner's environment, and dies with it even while spinning", async () => {
    const owner = (await project()).startRun(`log("begun"); for (;;) {}`);
    await owner.event("log");
    const child = sandboxOf(owner.child.pid!);
    expect(environmentOf(child)).toEqual(["ELECTRON_RUN_AS_NODE=1"]);
    const children = childrenOf(owner.child.pid!);
    await owner.kill();
    await until(() => !children.some(isAlive));
  });

  test("a command and what it started die with a killed owner", async () => {
    const { startRun, exists, read } = await project();
    const owner = startRun(`await world.run("sh", ["-c", "sleep 50 & echo $$ $! > pids; wait"]);`);
    const pids = (await until(() => exists("pids") && read("pids"))).split(" ").map(Number);
    expect(pids.filter(isAlive)).toHaveLength(2);
    await owner.kill();
    await until(() => !pids.some(isAlive));
  });

  test("a killed child interrupts its run, resumably", async () => {
    const owner = (await project()).startRun(`await askUser("Go on?");`);
    await owner.event("escalation-raised");
    process.kill(sandboxOf(owner.child.pid!), "SIGKILL");
    expect((await owner.ended).settlement).toMatchObject({ status: "stopped", reason: "interrupted" });
  });
});

test("lines come out whole wherever the bytes are cut", () => {
  const bytes = Buffer.from("一\n\n二😀\nunfinished");
  for (let size = 1; size <= bytes.length; size++) {
    const splitter = new LineSplitter();
    const lines = [];
    for (let at = 0; at < bytes.length; at += size)
      lines.push(...splitter.push(bytes.subarray(at, at + size)));
    expect([lines, splitter.pendingBytes]).toEqual([["一", "", "二😀"], 10]);
  }
});

test("a returned Map or Set keeps its contents", async () => {
  const p = await project();
  const { settlement } = await p.run(`return [new Map([["a", new Set([1])]]), new Map([[1, 2]])];`);
  expect(settlement).toMatchObject({ value: [{ a: [1] }, [[1, 2]]] });
});

test("a returned error keeps its message and code", async () => {
  const { settlement } = await (
    await project()
  ).run(`return await Promise.allSettled([files.read("gone")]);`);
  const reason = { code: "DriverError", message: expect.stringContaining("no such file") };
  expect(settlement).toMatchObject({ value: [{ status: "rejected", reason }] });
});

test("all of a flood arrives, in order, though the child has long since exited", async () => {
  const state = await (await rig()).finish(`for (let n = 0; n < 3000; n++) report(n); return "done";`);
  expect([state.reports.map(({ item }) => item), state.value]).toEqual([[...Array(3000).keys()], "done"]);
});
