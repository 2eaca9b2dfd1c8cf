import fs from "node:fs";
import { expect, test } from "vitest";
import { compile } from "../../language-server/compiler";
import { commandsOf } from "../../extension/wording/words";
import { project } from "../support/project";

const SHOW = `"sh", ["-c", 'echo "$(basename "$PWD") $(cat f) $GREETING"']`;

test("a command runs in its cwd with its env, in the workspace and in a worktree", async () => {
  const p = await project({ "web app/f": "here" });
  const run = await p.run(`
    const options = { cwd: "web app", env: { GREETING: "你好" } };
    const tree = worktree("t");
    await tree.run("sh", ["-c", "echo there > f"], { cwd: ${JSON.stringify(p.at("web app"))} });
    return [(await world.run(${SHOW}, options)).stdout, (await tree.run(${SHOW}, options)).stdout];`);
  expect(run.settlement.value).toEqual(["web app here 你好\n", "web app there 你好\n"]);
});

test("a cwd or env that cannot be honoured is refused with its cause", async () => {
  const p = await project({ f: "" });
  fs.symlinkSync("..", p.at("up"));
  const run = await p.run(`
    const tries: { cwd?: string; env?: Record<string, string> }[] =
      [{ cwd: ".." }, { cwd: "up" }, { cwd: "absent" }, { cwd: "f" }, { env: { "A=B": "c" } }];
    return await Promise.all(tries.map((options) => world.run("true", [], options).catch((error) => error.message)));`);
  const causes = [/is outside/, /symbolic link/, /not a folder/, /not a folder/, /no "="/];
  expect(run.settlement.value).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test.each([
  `const hidden = { timeoutMs: 9000, env: { A: "b" } } as { timeoutMs: number };`,
  `const hidden = { timeoutMs: 9000, cwd: "." } as { timeoutMs: number };`,
])("an option that approval did not show ends the run: %s", async (setUp) => {
  const p = await project();
  const run = await p.run(`${setUp} await world.run("touch", ["ran"], hidden);`);
  expect(run.settlement.error.message).toMatch(/not what was shown for approval/);
  expect(p.exists("ran")).toBe(false);
});

test.each([
  `const alias = options; alias.cwd = ".";`,
  `const move = (to: { cwd: string }) => (to.cwd = "."); move(options);`,
])("options that are changed through another name count as computed: %s", async (change) => {
  const p = await project();
  await p.run(`const options = { cwd: "a" }; ${change} await world.run("touch", ["ran"], options);`);
  expect(p.exists("ran")).toBe(true);
});

test.each([
  [`{ cwd: "web app", env: { CI: "1", MODE } }`, `cd "web app" && CI=1 MODE=fast npm test`],
  [`{ cwd: String(MODE), env: { ...extra } }`, `cd fast && A=b npm test`],
  [
    `{ cwd: String(args.dir), env: { ...(args.env as {}) } }`,
    `cd ‹String(args.dir)› && ‹{ ...(args.env as {}) }› npm test`,
  ],
  [`fixed`, `cd web && npm test`],
  [`changed`, `cd ‹changed.cwd› && npm test`],
  [`{ timeoutMs: 5 }`, `npm test`],
])("approval shows %s", (options, shown) => {
  const source = `const MODE = "fast", extra = { A: "b" }, fixed = { cwd: "web" }, changed = { cwd: "web" };
    changed.cwd = "api";
    await world.run("npm", ["test"], ${options});`;
  expect(commandsOf(compile({ source }).check)).toEqual([shown]);
});

test("an amend does not take a command's result for that of another cwd or env", async () => {
  const p = await project({ "a/f": "1", "b/f": "2" });
  const script = (cwd, greeting) =>
    `return (await world.run(${SHOW}, { cwd: "${cwd}", env: { GREETING: "${greeting}" }, repeatable: true })).stdout;`;
  const amend = (run, text) => p.dwf("amend", run.runId, p.write("flow.dwf.ts", text), "--yes", "--json");
  const second = await amend(await p.run(script("a", "x")), script("b", "x"));
  const third = await amend(second, script("b", "y"));
  expect([second.settlement.value, third.settlement.value]).toEqual(["b 2 x\n", "b 2 y\n"]);
});
