// What must not get into a worktree, or out of one.
import fs from "node:fs";
import { expect, test } from "vitest";
import { call, steps } from "../support/modelServer";
import { project } from "../support/project";
import { setUp } from "./setUp";

test("a merge needs the permissions of any write, whatever changed the file", async () => {
  const p = await project({ f: "old\n", d: "file", ".husky/pre-push": "check\n" });
  const { runId, settlement } = await p.run(`
    const lines = ["mkdir .vscode; echo x > .vscode/tasks.json", "rm .husky/pre-push", "echo A=1 > .env", "rm d; mkdir d; touch d/x"];
    const results: string[] = [];
    for (const line of lines) {
      const tree = worktree("w" + results.length);
      await tree.run("sh", ["-c", line + "; echo " + results.length + " >> f"]);
      results.push(await tree.merge().then(({ merged }) => String(merged), String));
    }
    return results;`);
  expect(settlement.value).toEqual([
    expect.stringContaining("permission to write the protected file .vscode/tasks.json"),
    expect.stringContaining("permission to write the protected file .husky/pre-push"),
    expect.stringContaining("permission to write the secret file .env"),
    "true",
  ]);
  expect([p.read("f"), p.git("status", "--short", ".vscode", ".husky", ".env")]).toEqual(["old\n3\n", ""]);
  p.write("f", "old\n");
  expect([(await p.dwf("merge", runId, "w0")).code, p.read(".vscode/tasks.json")]).toEqual([0, "x\n"]);
});

test("a file written into a kept folder does not reach the folder's next user", async () => {
  const w = await setUp({ ".gitignore": "out\n" });
  const first = w.tree("first");
  await first.sh("git tag kept");
  await first.put("out/x", "first's");
  await first.call("discard");
  expect(await w.tree("second").sh("ls")).toBe("");
});

test.each([
  ["the worktree's", "echo other > .gitignore; touch out", "out\n", "out\n"],
  ["the workspace's", "touch out", "other\n", "out\n"],
])("nor does one that a change to %s ignore rules hides", async (_whose, line, before, after) => {
  const w = await setUp({ ".gitignore": before });
  await w.tree("first").sh(line);
  w.write({ ".gitignore": after });
  expect(await w.tree("second").sh("ls")).toBe("");
});

test("a folder that ignores itself, as uv's environment does, is there and is no change", async () => {
  const w = await setUp({ a: "a" }, { ".venv/.gitignore": "*\n", ".venv/lib/x": "1" });
  const tree = w.tree("w");
  expect([await tree.sh("cat .venv/lib/x"), await tree.call("changed-files")]).toEqual(["1", []]);
  expect(await w.tree("second").sh("cat .venv/lib/x; rm -r .venv")).toBe("1");
  expect(await w.tree("third").sh("cat .venv/lib/x")).toBe("1");
  fs.rmSync(w.at(".venv"), { recursive: true });
  expect(await w.tree("fourth").sh("ls -A")).toBe(".git\na\n");
});

test("an ignored file that is secret by what it holds stays out, unless .worktreeinclude names it", async () => {
  const key = `-----BEGIN ${"PRIVATE"} KEY-----\n${"MIIEvQIBADANBgkqhkiG9w0B".repeat(3)}\n`;
  const w = await setUp(
    { ".gitignore": "local\n", ".worktreeinclude": "local/test\n" },
    { "local/deploy": key, "local/test": key, "local/notes": "plain" },
  );
  expect(await w.tree("w").sh("ls local")).toBe("notes\ntest\n");
});

test("packages that the workspace only links to are copied", async () => {
  const w = await setUp({ ".gitignore": "node_modules\n" }, { "../installed/dep/x": "1" });
  fs.symlinkSync(w.at("../installed"), w.at("node_modules"));
  expect(await w.tree("w").sh("printf 2 >> node_modules/dep/x; cat node_modules/dep/x")).toBe("12");
  expect([w.read("node_modules/dep/x"), await w.tree("next").sh("cat node_modules/dep/x")]).toEqual([
    "1",
    "1",
  ]);
});

test("a script's diff, of the workspace or a worktree, has no hunk from the middle of a key", async () => {
  const lines = Array.from({ length: 20 }, (_, at) => `${"MIIEvQIBADANBgkqhkiG9w0B".repeat(2)}${at}`);
  const key = `-----BEGIN ${"PRIVATE"} KEY-----\n${lines.join("\n")}\n`;
  const w = await setUp({ deploy: key, plain: "old\n" });
  const changed = { deploy: key.replace("B10\n", "B10changed\n"), plain: "new\n" };
  const tree = w.tree("w");
  for (const [file, text] of Object.entries(changed)) await tree.put(file, text);
  w.write(changed);
  const inWorkspace = await w.world.perform({ op: "git-diff", args: [] }, new AbortController().signal);
  for (const diff of [inWorkspace.value, await tree.call("diff")]) {
    expect(diff).toMatch(/b\/deploy\n\[secret left out\]\n[^]*-old\n\+new\n$/);
    expect(diff).not.toContain("MIIE");
  }
});

test("a private file comes back private, whether a tool, a command or a merge removed it", async () => {
  const names = ["by-tool", "by-command", "by-merge"];
  const p = await project(
    Object.fromEntries(names.map((name) => [name, name])),
    steps(call("delete_file", { path: "by-tool" })),
  );
  const modes = [0o600, 0o700, 0o640];
  for (const [at, name] of names.entries()) fs.chmodSync(p.at(name), modes[at]);
  const { runId } = await p.run(`await agent("a").ask("go", { files: ["by-tool"] });
    await world.run("rm", ["by-command"]);
    const tree = worktree("w");
    await tree.run("rm", ["by-merge"]);
    await tree.merge();`);
  expect(names.filter(p.exists)).toEqual([]);
  await p.dwf("undo", runId, "--commands", "--yes");
  expect(names.map((name) => fs.statSync(p.at(name)).mode & 0o777)).toEqual(modes);
});
