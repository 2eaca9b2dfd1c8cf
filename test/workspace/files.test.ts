import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { observationsOf } from "../../extension/workspace/failures";
import { failure, hash, onWindows, sandbox } from "./sandbox";

test("a read drops the BOM, keeps line ends and observes the bytes", async () => {
  const { world, stop } = sandbox({ "文档/a b.txt": "\uFEFF一\r\n二" });
  expect(await world.perform({ op: "read", args: ["./文档/a b.txt"] }, stop.signal)).toEqual({
    value: "一\r\n二",
    saw: [{ kind: "file", path: "文档/a b.txt", hash: hash("\uFEFF一\r\n二") }],
  });
  expect(await world.hashOf("文档/a b.txt")).toBe(hash("\uFEFF一\r\n二"));
});

test("a missing file is an error, and an observation", async () => {
  const { call, world } = sandbox({ a: "" });
  for (const path of ["none.txt", "a/b"]) {
    const error = await failure(call("read", path));
    expect(error).toMatchObject({ code: "DriverError", message: expect.stringContaining("no such file") });
    expect(observationsOf(error)).toEqual([{ kind: "file", path, hash: null }]);
    expect(await world.hashOf(path)).toBeNull();
  }
});

test("empty and large files are read whole, and one past the cap is refused", async () => {
  const { call, at } = sandbox({ empty: "", "..large": "字".repeat(100_000), huge: "" });
  fs.truncateSync(at("huge"), 33 * 2 ** 20);
  expect(await call("read", "empty")).toBe("");
  expect(await call("read", "..large")).toBe("字".repeat(100_000));
  await expect(call("read", "huge")).rejects.toMatchObject({ code: "WorldReadCapExceeded" });
});

test.skipIf(onWindows)("paths stay in the workspace, through links too", async () => {
  const { call, at, world, stop } = sandbox({ "../my 项目2/secret": "s", "real/a": "a" });
  fs.symlinkSync(at("../my 项目2"), at("out"));
  fs.symlinkSync("../not-yet", at("dangling"));
  fs.symlinkSync("real", at("in"));
  fs.symlinkSync("loop", at("loop"));
  for (const path of [
    "../my 项目2/secret",
    at("../my 项目2/secret"),
    "out/secret",
    "out/new/x",
    "dangling",
  ]) {
    await expect(call("read", path)).rejects.toThrow("outside the workspace");
  }
  await expect(call("read", "loop")).rejects.toMatchObject({ code: "DriverError" });
  expect(world.locate("dangling")).toMatchObject({ inside: false, path: at("../not-yet") });
  expect(await call("glob", "**")).toEqual(["real/a"]);
  expect(await call("grep", "s", "out/**")).toEqual([]);
  const { saw } = await world.perform({ op: "read", args: ["in/a"] }, stop.signal);
  expect(saw.map((observation) => observation.path)).toEqual(["real/a", "in/a"]);
});

test.skipIf(onWindows)("a workspace opened through a link finds its unsaved documents", async () => {
  const { at, open, unsaved } = sandbox({ a: "saved" });
  fs.symlinkSync(at("."), at("../alias"));
  unsaved.set(at("../alias/a"), "typed");
  expect(await open("../alias").call("read", "a")).toBe("typed");
});

test.skipIf(onWindows)("a pipe or a folder is refused without waiting", async () => {
  const { call, at } = sandbox({ "folder/a": "" });
  execFileSync("mkfifo", [at("pipe")]);
  await expect(call("read", "pipe")).rejects.toThrow("a pipe or a device");
  await expect(call("read", "folder")).rejects.toThrow("it is a folder");
});

test("ten thousand reads at once all succeed", async () => {
  const { call } = sandbox({ small: "x", large: "y".repeat(70_000) });
  const reads = Array.from({ length: 10_000 }, (_, n) => call("read", n % 10 ? "small" : "large"));
  expect((await Promise.all(reads)).reduce((sum, text) => sum + text.length, 0)).toBe(9000 + 70_000_000);
});

test("an artifact's source fails with the artifact codes", async () => {
  const { world } = sandbox({ "a.bin": Buffer.from([0, 255, 1]), "../b": "b" });
  expect([...(await world.readBytes("a.bin", 3))]).toEqual([0, 255, 1]);
  const codeOf = async (path) => (await failure(world.readBytes(path, 2))).code;
  expect(await Promise.all(["a.bin", "none", ".", "../b"].map(codeOf))).toEqual([
    "ArtifactTooLarge",
    "ArtifactSourceMissing",
    "ArtifactSourceMissing",
    "ArtifactPathOutsideWorkspace",
  ]);
});

test.each([
  ["read", [], "path must be a string"],
  ["read", ["a\0b"], "NUL"],
  ["glob", [7], "pattern must be a string"],
  ["glob", ["../*"], "outside the workspace"],
  ["grep", ["a", {}], "glob must be a string"],
  ["grep", ["("], "unclosed group"],
  ["git-log", [1.5], "whole number"],
  ["git-diff", [null, "../x"], "outside the workspace"],
  ["run", ["node", "-v"], "array of strings"],
  ["run", ["node", [1]], "args[0]"],
  ["run", ["node", [], { timeoutMs: 0 }], "above 0"],
  ["run", ["node", [], { output: "tail" }], "discard"],
  ["run", ["node", [], { shell: true }], "shell"],
  ["constructor", [], "no operation"],
])("%s %j is refused with its cause", async (op, args, cause) => {
  await expect(sandbox().call(op, ...args)).rejects.toMatchObject({
    code: "DriverError",
    message: expect.stringContaining(cause),
  });
});
