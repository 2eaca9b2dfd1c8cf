import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { StorageFailure } from "../../extension/workspace/failures";
import { CAPS, WORKTREE_CAPS } from "../../extension/workspace/limits";
import { undoChanges } from "../../extension/workspace/undo/undo";
import { failure, sandbox } from "../workspace/sandbox";
import { MERGED, override, setUp } from "./setUp";

const COMMIT = "git -c user.name=t -c user.email=t@example.com commit -q";

test("a command waits until its step is on disk", async () => {
  const w = await setUp({ a: "a" });
  const started = w.at("../started");
  const session = await w.open({ beforeWrite: () => Promise.reject(new Error("The disk failed.")) });
  await expect(session.tree("w").call("run", "touch", [started])).rejects.toThrow("The disk failed.");
  expect(fs.existsSync(started)).toBe(false);
});

test("reading, editing, moving and searching see only the worktree, and need no folder", async () => {
  const w = await setUp(
    { a: "old a\n", b: "old b\n", "d/c": "old c\n", ".gitignore": "dep\n" },
    { "dep/x": "installed" },
  );
  fs.chmodSync(w.at("d/c"), 0o755);
  const tree = w.tree("w");
  await tree.put("a", "new a\n");
  w.write({ b: "saved later\n", later: "old\n" });
  await tree.move("d/c", "e/c");
  expect(await tree.ask("glob", "**")).toEqual([".gitignore", "a", "b", "e/c"]);
  expect((await tree.ask("grep", "old|saved")).map(({ text }) => text)).toEqual(["old b", "old c"]);
  expect([await tree.read("b"), await tree.read("dep/x"), await tree.read(w.at("a"))]).toEqual([
    "old b\n",
    "installed",
    "new a\n",
  ]);
  expect(await tree.call("changed-files")).toEqual(["a", "d/c", "e/c"]);
  expect(await tree.call("diff", "e")).toMatch(
    /^diff --git a\/e\/c b\/e\/c\nnew file mode 100755\n[^]*\+old c\n$/,
  );
  expect([w.read("a"), await tree.merge(), await w.folders()]).toEqual(["old a\n", MERGED, 0]);
  expect([w.read("a"), w.read("b"), fs.existsSync(w.at("d")), fs.statSync(w.at("e/c")).mode & 0o100]).toEqual(
    ["new a\n", "saved later\n", false, 0o100],
  );
});

test("git there has the same HEAD, index and refs but no stash, and nothing of it comes back", async () => {
  const w = await setUp({ a: "1\n", b: "1\n" });
  w.write({ a: "stashed\n" });
  w.git("stash");
  w.write({ a: "staged\n", b: "unstaged\n", c: "untracked\n" });
  w.git("add", "a");
  w.git("tag", "v1");
  const look = "git status --short --branch; git rev-parse HEAD v1; git diff --cached";
  const inWorkspace = () =>
    execFileSync("sh", ["-c", `${look}; git for-each-ref`], { cwd: w.at("."), encoding: "utf8" });
  const before = inWorkspace();
  const tree = w.tree("w");
  expect(before).toContain(await tree.sh(`${look}; git stash list`));
  await tree.sh(
    `git checkout -qb other; echo mine > d; git add .; ${COMMIT} -m Mine; git tag -d v1; git gc -q --prune=now`,
  );
  expect(await tree.sh("git log --format=%s -1")).toBe("Mine\n");
  expect(inWorkspace()).toBe(before);
  expect(await tree.merge()).toEqual(MERGED);
  expect([w.git("diff", "--cached", "--name-only"), w.read("d")]).toEqual(["a", "mine\n"]);
  expect(await w.tree("next").sh("git branch --format='%(refname:short)'; git tag")).toBe("main\nv1\n");
});

test("a folder's next user finds nothing of its last, and today's packages", async () => {
  const w = await setUp({ a: "a", ".gitignore": "dep\nout\n" }, { "dep/x": "1", "dep/y": "1" });
  const first = w.tree("first");
  await first.sh("echo no > dep/x; mkdir out empty; touch out/built stray; rm a");
  expect(await w.tree("second").sh("ls; cat dep/x")).toBe("a\ndep\n1");
  expect([await first.sh("ls out"), await w.folders()]).toEqual(["built\n", 2]);
  await first.call("discard");
  w.write({ "dep/y": "2" });
  expect(await w.tree("third").sh("ls; cat dep/x dep/y")).toBe("a\ndep\n12");
  await w.session.pool.clear();
  expect([await w.folders(), await w.tree("third").sh("cat a")]).toEqual([0, "a"]);
});

test("long after a copy, a change inside a package is still noticed, on either side", async () => {
  const w = await setUp({ ".gitignore": "dep\n" }, { "dep/deep/x": "1" });
  await w.tree("first").sh("true");
  await sleep(2100);
  await w.tree("settled").sh("true");
  w.write({ "dep/deep/x": "2" });
  await sleep(2100);
  expect(await w.tree("second").sh("cat dep/deep/x; sleep 2.1")).toBe("2");
  await w.tree("third").sh("printf 3 > dep/deep/x");
  expect([await w.tree("fourth").sh("cat dep/deep/x"), await w.folders()]).toEqual(["2", 2]);
});

test("a kept folder outlives a session, and its loss stops the run once, with the edits safe", async () => {
  const w = await setUp({ a: "a", ".gitignore": "out\n" });
  const folder = (await w.tree("w").sh("echo built > out; echo b > a; pwd")).trim();
  await w.session.worktrees.close();
  await w.session.pool.clear();
  const tree = (await w.open({ journal: w.session.journal })).tree("w");
  expect(await tree.sh("cat out a")).toBe("built\nb\n");
  fs.rmSync(folder, { recursive: true });
  const lost = await failure(tree.sh("true"));
  expect([lost instanceof StorageFailure, lost.message]).toEqual([
    true,
    expect.stringContaining("has lost its folder"),
  ]);
  expect(await tree.sh("cat a; ls")).toBe("b\na\n");
});

test("ignored secrets and oversized folders stay out, unless .worktreeinclude names the secret", async () => {
  override(WORKTREE_CAPS, "copied", { bytes: 100, files: 100 });
  const ignored = {
    ".env": "A=1",
    ".env.test": "B=1",
    "node_modules/p/ca.pem": "ca",
    "data/big": "x".repeat(200),
  };
  const w = await setUp(
    { ".gitignore": ".env*\nnode_modules\ndata\n", ".worktreeinclude": ".env.test\n" },
    ignored,
  );
  const { stdout, stderr } = await w
    .tree("w")
    .call("run", "sh", ["-c", "cat .env .env.test node_modules/p/ca.pem data/big"]);
  expect(stdout.replace(/x+/, "")).toBe("B=1ca");
  // A file system that shares blocks copies it anyway.
  if (!stdout.includes("x"))
    expect([stderr, w.session.state.foldersLeftOut]).toEqual([
      expect.stringContaining("Too large to copy"),
      ["data"],
    ]);
  expect((await failure(w.tree("w").read(".env"))).message).toContain("no such file");
});

test("links, arguments and variables that name the workspace are repointed", async () => {
  const w = await setUp({ "src/f": "real", ".gitignore": "dep\n" });
  fs.symlinkSync(w.at("src"), w.at("dep"));
  fs.symlinkSync(w.at("src"), w.at("tracked"));
  vi.stubEnv("SOURCES", w.at("src"));
  vi.stubEnv("GIT_INDEX_FILE", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const tree = w.tree("w");
  await tree.sh(
    `printf 1 >> dep/f; printf 2 >> tracked/f; printf 3 >> "$SOURCES/f"; printf 4 >> '${w.at("src/f")}'`,
  );
  expect([w.read("src/f"), await tree.read("src/f"), await tree.call("changed-files")]).toEqual([
    "real",
    "real1234",
    ["src/f"],
  ]);
});

test("markers are never merged, and a resolved conflict merges with what came meanwhile", async () => {
  const w = await setUp({ f: "line\r\n", other: "old" });
  const tree = w.tree("w");
  await tree.put("f", "mine\r\n");
  await tree.put("other", "new");
  w.write({ f: "theirs\r\n", later: "later" });
  for (let time = 0; time < 2; time++)
    expect(await tree.merge()).toEqual({ merged: false, conflicts: ["f"] });
  expect([w.read("f"), w.read("other"), await tree.sh("cat later")]).toEqual(["theirs\r\n", "old", "later"]);
  expect(await tree.read("f")).toMatch(/^<{7} workspace\r\ntheirs\r\n[^]*mine\r\n>{7} worktree\r\n$/);
  await tree.put("f", "theirs\r\n=======\r\nmine\r\n");
  expect((await tree.merge()).merged).toBe(false);
  await tree.put("f", "both\r\n");
  expect([await tree.merge(), w.read("f"), w.read("other")]).toEqual([MERGED, "both\r\n", "new"]);
});

test.each([
  ["binary", "printf 'a\\0' > f", { f: "b\0" }, "f", "f.conflict"],
  ["deleted and edited", "rm f", { f: "edited\n" }, "f", "f"],
  ["a file in a folder's place", "mkdir d; echo x > d/x", { d: "file" }, "d/x", "d.conflict/x"],
  ["a folder in a file's place", "echo x > d", { "d/x": "file" }, "d", "d.conflict"],
])("a conflict stands until it is dealt with: %s", async (_name, line, saved, conflict, toRemove) => {
  const w = await setUp({ f: "old\n" });
  const tree = w.tree("w");
  await tree.sh(line);
  w.write(saved);
  for (let time = 0; time < 2; time++)
    expect(await tree.merge()).toEqual({ merged: false, conflicts: [conflict] });
  for (const [file, text] of Object.entries(saved)) expect(w.read(file)).toBe(text);
  await tree.sh(`rm ${toRemove}`);
  expect(await tree.merge()).toEqual(MERGED);
});

test("modes, links and files that became folders merge, and an undo puts them back", async () => {
  const w = await setUp({ tool: "x", gone: "y", turned: "z" });
  fs.chmodSync(w.at("gone"), 0o755);
  fs.symlinkSync("tool", w.at("link"));
  w.commit();
  const tree = w.tree("w");
  await tree.sh("chmod +x tool; rm gone turned link; ln -s tool added; mkdir turned; echo in > turned/in");
  expect(await tree.merge()).toEqual(MERGED);
  expect([
    fs.readlinkSync(w.at("added")),
    w.read("turned/in"),
    fs.statSync(w.at("tool")).mode & 0o100,
  ]).toEqual(["tool", "in\n", 0o100]);
  await undoChanges(w.session.world, w.session.state.changes, w.session.contents);
  expect(w.git("status", "--short")).toBe("");
});

test("a merge goes into unsaved text, and leaves the file on disk alone", async () => {
  const w = await setUp({ f: "1\n-\n2\n" });
  const tree = w.tree("w");
  await tree.put("f", "one\n-\n2\n");
  w.unsaved.set(w.at("f"), "1\n-\ntyped\n");
  expect([await tree.merge(), w.unsaved.get(w.at("f")), w.read("f")]).toEqual([
    MERGED,
    "one\n-\ntyped\n",
    "1\n-\n2\n",
  ]);
});

test("a write that fails in mid-merge leaves the workspace as it was, and the work in the worktree", async () => {
  const w = await setUp({ a: "1", b: "1" });
  let writes = -Infinity;
  const beforeWrite = () => {
    if (++writes === 3) throw new Error("ENOSPC: no space left on device");
  };
  const session = await w.open({ beforeWrite });
  const tree = session.tree("w");
  for (const file of ["a", "b"]) await tree.put(file, "2");
  writes = 0;
  expect((await failure(tree.merge())).message).toMatch(/workspace is as it was.*no space left/);
  expect([w.read("a"), w.read("b"), session.state.changes]).toEqual(["1", "1", []]);
  expect([await tree.merge(), w.read("a"), w.read("b")]).toEqual([MERGED, "2", "2"]);
});

test("a file too large to store is there, and a change to it refuses the merge by name", async () => {
  override(CAPS, "fileBytes", 100);
  const w = await setUp({ big: "x".repeat(200), a: "1" });
  for (const name of ["one", "two"]) {
    const tree = w.tree(name);
    expect([await tree.sh(`echo ${name} > a; wc -c < big`), await tree.merge()]).toEqual([
      expect.stringContaining("200"),
      MERGED,
    ]);
  }
  const tree = w.tree("w");
  await tree.sh("echo more >> big");
  expect((await failure(tree.merge())).message).toContain("big is over the limit");
});

test("a workspace that is a subfolder has its whole repository there", async () => {
  const w = await setUp(
    { "app/a": "a", "lib/b": "b", ".gitignore": "dep\n" },
    { "dep/x": "x" },
    { folder: "app" },
  );
  const tree = w.tree("w");
  expect(await tree.sh("cat a ../lib/b ../dep/x; git rev-parse --show-prefix; printf B > ../lib/b")).toBe(
    "abxapp/\n",
  );
  await tree.put("a", "A");
  expect([await tree.read("../lib/b"), await tree.ask("glob", "**")]).toEqual(["B", ["a"]]);
  expect(await tree.call("diff")).toContain("+++ b/../lib/b");
  expect([await tree.merge(), w.read("app/a"), w.read("lib/b")]).toEqual([MERGED, "A", "B"]);
});

test("a git worktree with a submodule works as a workspace", async () => {
  const w = await setUp({ a: "a" });
  const library = sandbox({ l: "l" });
  library.commit();
  w.git("worktree", "add", "-q", "../linked");
  w.git(
    "-C",
    "../linked",
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    library.at("."),
    "lib",
  );
  const tree = (await w.open({ root: w.at("../linked") })).tree("w");
  expect(
    await tree.sh("cat lib/l; git branch --show-current; git diff --cached --name-only; printf L > lib/l"),
  ).toBe("llinked\n.gitmodules\nlib\n");
  expect([await tree.merge(), w.read("../linked/lib/l")]).toEqual([MERGED, "L"]);
});

test.each([[[]], [["init", "-qb", "fresh"]], [["init", "-q", "--object-format=sha256"], true]])(
  "it works after git %j",
  async (init, commits = false) => {
    const w = await setUp({ a: "a" }, {}, { commit: false });
    if (init.length > 0) w.git(...init);
    if (commits) w.commit();
    const tree = (await w.open()).tree("w");
    const status = await tree.sh("printf A > a; git status --short || echo none");
    expect(status).toBe(commits ? " M a\n" : init.length > 0 ? "?? a\n" : "none\n");
    expect([await tree.merge(), w.read("a")]).toEqual([MERGED, "A"]);
  },
);

test("a read-only subagent's command sees its worktree's edits and build, and changes neither", async () => {
  const w = await setUp({ a: "1", ".gitignore": "out\n" });
  const tree = w.tree("w");
  await tree.sh("printf 2 > a; printf built > out");
  const view = await tree.view({ readOnly: true });
  const { stdout } = await view.runShell("cat a out; rm a out; echo; pwd", new AbortController().signal);
  expect([stdout, await tree.sh("cat a out")]).toEqual([`2built\n${w.at(".")}\n`, "2built"]);
});

test("npm workspaces: a test sees the worktree's own packages", async () => {
  const w = await setUp({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({
      private: true,
      workspaces: ["packages/*"],
      scripts: { test: "node --test" },
    }),
    "packages/lib/package.json": JSON.stringify({ name: "lib", version: "1.0.0" }),
    "packages/lib/index.js": "module.exports = 'old';",
    "packages/app/package.json": JSON.stringify({
      name: "app",
      version: "1.0.0",
      dependencies: { lib: "1.0.0" },
    }),
    "packages/app/app.test.js": "require('node:assert').equal(require('lib'), 'new');",
  });
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund"], {
    cwd: w.at("."),
    stdio: "ignore",
  });
  const [fixed, untouched] = [w.tree("fixed"), w.tree("untouched")];
  await fixed.put("packages/lib/index.js", "module.exports = 'new';");
  const exitCodeIn = async (tree) => (await tree.call("run", "npm", ["test"])).exitCode;
  expect([await exitCodeIn(fixed), await exitCodeIn(untouched), await w.folders()]).toEqual([0, 1, 1]);
});

/** A build backend of our own, so that pip needs no network. It installs as setuptools and hatch do. */
const BACKEND = `import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, "calc-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("__editable__.calc-1.pth", os.path.abspath("src") + "\\n")
        wheel.writestr("calc-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 1\\n")
        wheel.writestr("calc-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("calc-1.dist-info/entry_points.txt", "[console_scripts]\\ncalc = calc:main\\n")
        wheel.writestr("calc-1.dist-info/RECORD", "")
    return "calc-1-py3-none-any.whl"
`;

test.each([".venv", "../outside"])(
  "a Python editable install in %s: a test sees the worktree's code",
  { timeout: 120_000 },
  async (venv) => {
    const w = await setUp({
      ".gitignore": ".venv\n__pycache__\n",
      "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      "backend.py": BACKEND,
      "src/calc.py": "VALUE = 'old'\ndef main(): print(VALUE)\n",
      "test_calc.py":
        "import calc, unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(calc.VALUE, 'newer')\n",
    });
    const run = (program, ...args) => execFileSync(program, args, { cwd: w.at("."), encoding: "utf8" });
    const bin = path.join(w.at(venv), "bin");
    run("python3", "-m", "venv", "--without-pip", venv);
    run(
      "python3",
      "-m",
      "pip",
      "--python",
      `${bin}/python`,
      "install",
      "-q",
      "--no-index",
      "--no-build-isolation",
      "-e",
      ".",
    );
    const tree = w.tree("w");
    await tree.put("src/calc.py", "VALUE = 'newer'\ndef main(): print(VALUE)\n");
    expect(await tree.call("run", `${bin}/python`, ["-m", "unittest"])).toMatchObject({ exitCode: 0 });
    // Without PYTHONPATH, only the copy's own repointed files can lead to the worktree.
    const unaided = venv === ".venv" ? "unset PYTHONPATH;" : "";
    expect(await tree.sh(`${unaided} '${bin}/calc'; . '${bin}/activate'; calc`)).toBe("newer\nnewer\n");
    expect([run(`${bin}/calc`), await tree.call("changed-files")]).toEqual(["old\n", ["src/calc.py"]]);
  },
);
