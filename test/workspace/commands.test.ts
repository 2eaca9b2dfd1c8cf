import fs from "node:fs";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { commandSlots } from "../../extension/workspace/limits";
import { failure, onWindows, sandbox } from "./sandbox";

const node = (box, code, options = null, ...args) =>
  box.call("run", process.execPath, ["-e", code, "--", ...args], options);
const patiently = { timeout: 30_000 };

/** A script for processes that never end by themselves. Each is alive while its connection is open. */
async function watchedProcesses() {
  const seen = { alive: 0 };
  const server = net.createServer((socket) => {
    seen.alive++;
    socket.on("error", () => {}).on("close", () => seen.alive--);
    onTestEnd.push(() => socket.destroy());
  });
  const onTestEnd = [() => server.close()];
  onTestFinished(() => onTestEnd.forEach((cleanUp) => cleanUp()));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const script = `
    process.on("SIGTERM", () => {});
    const depth = Number(process.argv[2]);
    require("net").connect(${server.address().port}, "127.0.0.1");
    const options = { stdio: "inherit", detached: depth === 1 };
    if (depth > 0) require("child_process").spawn(process.execPath, [__filename, depth - 1], options);`;
  return { seen, box: sandbox({ "tree.cjs": script }) };
}

test("a command runs in the workspace, with no shell, and any exit code resolves", async () => {
  const box = sandbox();
  const code = `console.log(process.cwd(), process.argv[1]); console.error("错"); process.exitCode = 3`;
  expect(await node(box, code, null, "$HOME; * 'x' %PATH%")).toEqual({
    exitCode: 3,
    stdout: `${box.world.root} $HOME; * 'x' %PATH%\n`,
    stderr: "错\n",
  });
});

test("the model's key and Electron's switch are not passed on", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["OPENAI_API_KEY", "ELECTRON_RUN_AS_NODE", "DWF_OTHER"]) vi.stubEnv(name, "1");
  const box = sandbox({ "env.cjs": "console.log(Object.keys(process.env).join())" });
  const direct = await box.call("run", process.execPath, ["env.cjs"]);
  const viaShell = await box.world.runShell(`"${process.execPath}" env.cjs`, box.stop.signal);
  for (const { stdout } of [direct, viaShell]) {
    expect(stdout).toContain("DWF_OTHER");
    expect(stdout).not.toMatch(/OPENAI_API_KEY|ELECTRON_RUN_AS_NODE/);
  }
});

test("output past the cap is refused, unless it is discarded or tailed", async () => {
  const box = sandbox();
  const flood = `process.stdout.write("字".repeat(6e6) + "end")`;
  await expect(node(box, flood)).rejects.toMatchObject({ code: "WorldReadCapExceeded" });
  expect(await node(box, flood, { output: "discard" })).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  expect((await node(box, flood, { output: { tail: 8 } })).stdout).toBe("字end");
  expect((await node(box, flood, { output: { tail: 0 }, timeoutMs: 1e12 })).stdout).toBe("");
});

test("a program that cannot start says why", async () => {
  const { call } = sandbox({ "plain.sh": "" });
  await expect(call("run", "dwf-no-such-program")).rejects.toThrow("no such program");
  await expect(call("run", "npm test")).rejects.toThrow("pass its arguments separately");
  if (!onWindows) await expect(call("run", "./plain.sh")).rejects.toThrow("not executable");
});

test("a stop ends the whole tree, even processes that ignore it or leave the group", async () => {
  const { seen, box } = await watchedProcesses();
  const outcome = failure(box.call("run", process.execPath, ["tree.cjs", "2"]));
  await expect.poll(() => seen.alive, patiently).toBe(3);
  box.stop.abort();
  expect((await outcome).code).toBe("Cancelled");
  await expect.poll(() => seen.alive, patiently).toBe(0);
});

test("a timeout ends the tree: an error for a script, and the output so far for a shell line", async () => {
  const { seen, box } = await watchedProcesses();
  const hour = { timeoutMs: 3_600_000 };
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const endings = Promise.all([
    failure(box.call("run", process.execPath, ["tree.cjs", "1"], hour)),
    box.world.runShell(`echo begun&& "${process.execPath}" tree.cjs 1`, box.stop.signal, hour),
  ]);
  await expect.poll(() => seen.alive, patiently).toBe(4);
  vi.advanceTimersByTime(hour.timeoutMs).useRealTimers();
  const [error, result] = await endings;
  expect(error).toMatchObject({ code: "DriverError", message: expect.stringContaining("timed out") });
  expect(result).toMatchObject({ timedOut: true, stdout: expect.stringContaining("begun") });
  await expect.poll(() => seen.alive, patiently).toBe(0);
});

test.skipIf(onWindows)(
  "a background process on the pipes holds nothing up, and a stop reaches it",
  async () => {
    const { seen, box } = await watchedProcesses();
    const result = await box.world.runShell(`"${process.execPath}" tree.cjs 0 & echo done`, box.stop.signal);
    expect(result).toMatchObject({ exitCode: 0, stdout: "done\n", timedOut: false });
    await expect.poll(() => seen.alive, patiently).toBe(1);
    box.stop.abort();
    await expect.poll(() => seen.alive, patiently).toBe(0);
  },
);

test.skipIf(onWindows)("death by a signal has the shell's exit code", async () => {
  expect((await sandbox().call("run", "sh", ["-c", "kill -9 $$"])).exitCode).toBe(137);
});

test.skipIf(onWindows)("of ten thousand commands few run at once, and a stop starts no more", async () => {
  const { call, stop, at } = sandbox({ started: "", a: "a" });
  const started = () => fs.statSync(at("started")).size;
  const outcomes = Array.from({ length: 10_000 }, () =>
    failure(call("run", "sh", ["-c", "echo >> started; exec sleep 60"])),
  );
  await expect.poll(started, patiently).toBe(commandSlots.concurrency);
  expect(await call("glob", "a")).toEqual(["a"]);
  stop.abort();
  expect(new Set((await Promise.all(outcomes)).map((error) => error.code))).toEqual(new Set(["Cancelled"]));
  expect(started()).toBe(commandSlots.concurrency);
});

test.skipIf(onWindows)("a stop does not wait for a slot that another run holds", async () => {
  const [busy, waiting] = [sandbox(), sandbox()];
  const held = Array.from({ length: commandSlots.concurrency }, () =>
    failure(busy.call("run", "sleep", ["600"])),
  );
  const outcome = failure(waiting.call("run", "true"));
  waiting.stop.abort();
  expect((await outcome).code).toBe("Cancelled");
  busy.stop.abort();
  await Promise.all(held);
});

test("no command waits for an editor or a password", async () => {
  const box = sandbox({ f: "" });
  box.commit();
  const settings = {
    "core.editor": "sleep 60 #",
    "sequence.editor": "sleep 60 #",
    "core.askPass": "sleep",
    "user.name": "t",
    "user.email": "t@example.com",
  };
  for (const [name, value] of Object.entries(settings)) box.git("config", name, value);
  const run = (line) => box.world.runShell(line, box.stop.signal, { timeoutMs: 20_000 });
  expect(await run("git commit --allow-empty")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("empty commit message"),
  });
  expect(await run("git rebase --interactive --root")).toMatchObject({ exitCode: 0 });
  box.write({ query: "protocol=https\nhost=example.invalid\n" });
  const { stderr } = await run("git -c credential.helper= credential fill < query");
  expect(stderr).toMatch(/^fatal: .*terminal prompts disabled/);
});
