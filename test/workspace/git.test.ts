import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "./sandbox";

test("paths are relative to a workspace that is a subfolder, whatever the configuration", async () => {
  const { open, commit, write, git, at } = sandbox({ "包 a/改.ts": "1\n", "包 a/old": "o\n", top: "1\n" });
  commit("First 提交\n\nBody");
  for (const setting of ["diff.noprefix true", "color.ui always", "status.showUntrackedFiles no"]) {
    git("config", ...setting.split(" "));
  }
  write({ "包 a/改.ts": "2\n", "包 a/new dir/n": "", top: "2\n" });
  git("mv", at("包 a/old"), at("包 a/moved"));
  const { call } = open("包 a");

  expect(await call("git-status")).toEqual({
    branch: "main",
    clean: false,
    staged: ["moved", "old"],
    unstaged: ["改.ts"],
    untracked: ["new dir/n"],
  });
  expect(await call("git-changed-files")).toEqual(["moved", "new dir/n", "old", "改.ts"]);
  expect(await call("git-changed-files", "main")).toEqual(["moved", "old", "改.ts"]);
  expect(await call("git-diff", null, "改.ts")).toMatch(/^diff --git a\/改.ts b\/改.ts\n[^]*-1\n\+2\n$/);
  expect(await call("git-diff")).not.toContain("top");
  expect(await call("git-log")).toEqual([
    {
      hash: git("rev-parse", "HEAD"),
      subject: "First 提交",
      author: "Test 作者",
      date: expect.stringMatching(/^\d{4}-\d\d-\d\dT/),
    },
  ]);
});

test("a repository with no commit answers every question", async () => {
  const { call, git } = sandbox({ a: "a\n", b: "" });
  git("init", "-b", "main");
  git("add", "a");
  expect(await call("git-log")).toEqual([]);
  expect(await call("git-changed-files")).toEqual(["a", "b"]);
  expect(await call("git-changed-files", "HEAD")).toEqual(["a"]);
  expect(await call("git-diff")).toContain("+a");
  expect(await call("git-status")).toMatchObject({ branch: "main", staged: ["a"], untracked: ["b"] });
});

test("a conflict is unstaged, and a detached HEAD has no branch", async () => {
  const { call, git, commit, write } = sandbox({ "a b": "0" });
  commit();
  write({ "a b": "1" });
  commit();
  git("checkout", "--detach", "HEAD~1");
  expect(await call("git-status")).toEqual({ clean: true, staged: [], unstaged: [], untracked: [] });
  write({ "a b": "2" });
  commit();
  expect(() => git("merge", "main")).toThrow();
  expect(await call("git-status")).toMatchObject({ clean: false, unstaged: ["a b"] });
});

test("a base is one ref, and never an option, a range or a path", async () => {
  const { call, commit, write, at } = sandbox({ main: "1", a: "1" });
  commit();
  write({ main: "2" });
  commit();
  for (const base of ["--output=leak", "HEAD~1..HEAD", "main...HEAD", "HEAD^!", "^HEAD", "HEAD^@"]) {
    await expect(call("git-diff", base)).rejects.toThrow("must be one branch, tag or commit");
  }
  expect(fs.existsSync(at("leak"))).toBe(false);
  await expect(call("git-changed-files", "a")).rejects.toThrow('no branch, tag or commit "a"');
  expect(await call("git-changed-files", "main^")).toEqual(["main"]);
});

test("a long diff or log is refused", async () => {
  const { call, commit, write } = sandbox({ a: "" });
  commit();
  write({ a: "line\n".repeat(100_000) });
  await expect(call("git-diff")).rejects.toMatchObject({ code: "WorldReadCapExceeded" });
  await expect(call("git-log", 101)).rejects.toMatchObject({ code: "WorldReadCapExceeded" });
});

test("no repository and no git each say what to do", async () => {
  const { call, world, at } = sandbox();
  for (const op of ["git-status", "git-diff", "git-log", "git-changed-files"]) {
    await expect(call(op)).rejects.toThrow(/not a git repository.*git init/);
  }
  expect(await world.basisOf({ op: "git-status", args: [] })).toBeUndefined();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PATH", at("."));
  await expect(call("git-status")).rejects.toThrow("Install git");
});

test("a git read's basis follows HEAD, the branch, the index and the ref that it names, but no file", async () => {
  const { world, commit, write, git } = sandbox({ a: "1" });
  commit();
  git("tag", "v1");
  const basis = () => world.basisOf({ op: "git-diff", args: ["v1"] });
  const seen = [await basis()];
  write({ a: "2", new: "" });
  expect(await basis()).toBe(seen[0]);
  for (const change of [
    ["add", "a"],
    ["commit", "-qm", "Next"],
    ["checkout", "-qb", "other"],
    ["tag", "-f", "v1"],
  ]) {
    git(...change);
    seen.push(await basis());
  }
  expect(new Set(seen).size).toBe(5);
});

test("git reads leave the index alone", async () => {
  const { world, call, commit, at } = sandbox({ touched: "1" });
  commit();
  fs.utimesSync(at("touched"), 1, 1);
  const index = fs.readFileSync(at(".git/index"));
  await world.basisOf({ op: "git-status", args: [] });
  expect(await call("git-diff")).not.toContain("touched");
  expect(fs.readFileSync(at(".git/index"))).toEqual(index);
});

test("ordinary files in the workspace cannot pass for its repository", async () => {
  const { open, commit, write } = sandbox({ "pkg/a": "" });
  commit();
  write({
    "pkg/HEAD": "ref: refs/heads/planted\n",
    "pkg/config": "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n",
    "pkg/objects/keep": "",
    "pkg/refs/keep": "",
  });
  await expect(open("pkg").call("git-status")).rejects.toThrow("cannot use bare repository");
});

test("a branch is compared with where it left its base, and a shallow clone says what it lacks", async () => {
  const box = sandbox({ shared: "1\n" });
  box.commit();
  box.git("branch", "feature");
  box.write({ theirs: "1\n", shared: "2\n" });
  box.commit();
  box.git("checkout", "feature");
  box.write({ mine: "1\n" });
  box.commit();
  expect(await box.call("git-changed-files", "main")).toEqual(["mine"]);
  expect(await box.call("git-diff", "main")).not.toMatch(/theirs|shared/);
  box.git("clone", "--depth=1", "--no-single-branch", "--no-local", ".", "../shallow");
  await expect(box.open("../shallow").call("git-diff", "origin/main")).rejects.toThrow(
    "git fetch --unshallow",
  );
});
