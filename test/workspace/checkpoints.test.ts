import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { hash, onWindows, sandbox } from "./sandbox";

const pathsOf = (differences) => differences.map((each) => each.path);
const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => ({ name, ...fs.statSync(path.join(folder, name)) }))
    .filter(({ mode }) => mode & fs.constants.S_IFREG);
const sizeOf = (folder) => filesUnder(folder).reduce((sum, { size }) => sum + size, 0);

/** What a checkpoint on each side of `work` shows. */
async function across({ checkpoints }, work) {
  const before = await checkpoints.take();
  await work();
  const diff = await checkpoints.compare(before, await checkpoints.take());
  const [files, index, refs] = [diff.files, diff.index, diff.refs].map(pathsOf);
  return { diff, files, index, refs, lost: await checkpoints.lostWork(diff) };
}

function repository(files = { a: "a\n", "src/b": "b\n" }) {
  const s = sandbox(files);
  s.commit();
  return s;
}

test("an id changes with the state, and comes back with it, in any process", async () => {
  const s = repository();
  const first = await s.world.checkpoints.take();
  s.git("status");
  expect(await s.open().world.checkpoints.take()).toBe(first);
  s.write({ a: "A\n" });
  expect(await s.world.checkpoints.take()).not.toBe(first);
  s.write({ a: "a\n" });
  expect(await s.open().world.checkpoints.take()).toBe(first);
});

test("files, index entries, HEAD and refs are told apart", async () => {
  const s = repository();
  const see = (work) => across(s.world, work);
  expect(await see(() => s.write({ "新 file": "1" }))).toMatchObject({
    files: ["新 file"],
    index: [],
    refs: [],
  });
  expect(await see(() => s.git("add", "."))).toMatchObject({ files: [], index: ["新 file"], refs: [] });
  expect(await see(() => s.commit())).toMatchObject({ index: [], refs: ["HEAD", "refs/heads/main"] });
  expect((await see(() => s.git("tag", "v1"))).refs).toEqual(["refs/tags/v1"]);
  expect((await see(() => s.git("checkout", "--detach"))).refs).toEqual(["HEAD"]);
  expect((await see(() => s.git("checkout", "HEAD~"))).files).toEqual(["新 file"]);
});

test("bytes are kept as they are, no filter or hook runs, and the repository is not written to", async () => {
  const s = repository({ ".gitattributes": "* text eol=lf filter=spy\n" });
  s.git("config", "filter.spy.clean", "touch ran; cat");
  s.git("config", "core.fsmonitor", "touch ran #");
  const gitFiles = () => filesUnder(s.at(".git")).map(({ name, mtimeMs }) => [name, mtimeMs]);
  const untouched = gitFiles();
  const { diff } = await across(s.world, () => s.write({ f: "one\r\ntwo\r\n" }));
  expect(await s.world.checkpoints.hashesOf([diff.files[0].after, null])).toEqual([
    hash("one\r\ntwo\r\n"),
    null,
  ]);
  expect([fs.existsSync(s.at("ran")), gitFiles()]).toEqual([false, untouched]);
});

test("content outlives the repository", async () => {
  const s = repository();
  const { diff } = await across(s.world, () => fs.rmSync(s.at("a")));
  fs.rmSync(s.at(".git"), { recursive: true });
  expect(String(await s.world.checkpoints.contentOf(diff.files[0].before))).toBe("a\n");
  expect(await s.world.checkpoints.take()).toBeDefined();
});

test("ignored files are left out, unless git tracks them", async () => {
  const s = repository({ ".gitignore": "*.log\n", "kept.log": "1", a: "" });
  s.git("add", "-f", "kept.log");
  s.write({ ".git/info/exclude": "mine\n" });
  const write = (text) => () => s.write({ "kept.log": text, "other.log": text, mine: text });
  expect((await across(s.world, write("2"))).files).toEqual(["kept.log"]);
  expect((await across(s.world, () => fs.rmSync(s.at("kept.log")))).files).toEqual(["kept.log"]);
  expect((await across(s.world, write("3"))).files).toEqual(["kept.log"]);
  expect((await across(s.world, () => s.write({ ".gitignore": "*.log\na2\n" }))).files).toEqual([
    ".gitignore",
  ]);
});

test("files in a nested repository are covered, and a folder that is no repository", async () => {
  const s = sandbox({ a: "1", "lib/x": "1", "lib/.gitignore": "out\n" });
  s.git("-C", "lib", "init");
  const { files } = await across(s.world, () => s.write({ "lib/x": "2", "lib/y": "2", "lib/out": "2" }));
  expect(files).toEqual(["lib/x", "lib/y"]);
});

test("a subfolder's checkpoint covers its repository, in its own terms", async () => {
  const s = repository();
  const { world } = s.open("src");
  expect((await across(world, () => s.write({ a: "2", "src/b": "2" }))).files).toEqual(["../a", "b"]);
  const id = await world.checkpoints.take();
  expect(await world.checkpoints.hashesAt(id, ["b", "../a", "none"])).toEqual([hash("2"), hash("2"), null]);
});

test("a folder that its repository ignores stands alone", async () => {
  const s = repository({ ".gitignore": "src\n", "src/b": "1" });
  expect((await across(s.open("src").world, () => s.write({ "src/b": "2" }))).files).toEqual(["b"]);
});

test.skipIf(onWindows)("modes, links, and a file that becomes a folder", async () => {
  const s = repository();
  expect((await across(s.world, () => fs.chmodSync(s.at("a"), 0o755))).files).toEqual(["a"]);
  const { files } = await across(s.world, () => {
    fs.rmSync(s.at("a"));
    s.write({ "a/b": "inside" });
    fs.rmSync(s.at("src"), { recursive: true });
    fs.symlinkSync("a", s.at("src"));
  });
  expect(files).toEqual(["a", "a/b", "src", "src/b"]);
});

test("a large file is recorded by its hash alone", async () => {
  const s = repository();
  const grow = (bytes) => () => (s.write({ big: "" }), fs.truncateSync(s.at("big"), bytes));
  await across(s.world, grow(40 * 2 ** 20));
  expect((await across(s.world, () => {})).files).toEqual([]);
  const { diff } = await across(s.world, grow(41 * 2 ** 20));
  expect(await s.world.checkpoints.contentOf(diff.files[0].after)).toBeUndefined();
  const small = await across(s.world, grow(1));
  expect(await s.world.checkpoints.contentOf(small.diff.files[0].after)).toHaveLength(1);
});

test("with no git there is no checkpoint, and no error", async () => {
  const s = repository();
  vi.stubEnv("PATH", s.at("none"));
  await expect(s.world.checkpoints.take().finally(vi.unstubAllEnvs)).resolves.toBeUndefined();
});

test("the store grows with what changed, and frees what only a deleted run kept", async () => {
  const many = Array.from({ length: 150 }, (_, i) => [`many/${i}`, `${i}`]);
  const s = repository(Object.fromEntries([...many, ["a", "a\n"]]));
  const { checkpoints } = s.world;
  const store = s.at("../home/store");
  s.write({ first: randomBytes(300_000) });
  await checkpoints.take("one");
  const size = sizeOf(store);
  for (let i = 0; i < 5; i++) await checkpoints.take("one");
  expect(sizeOf(store)).toBe(size);

  fs.rmSync(s.at("first"));
  const shared = await checkpoints.take("one");
  await checkpoints.keep("two", [shared]);
  s.write({ second: randomBytes(300_000) });
  await checkpoints.take("one");
  await checkpoints.freeUnkept((runId) => runId === "two");
  expect(sizeOf(store)).toBeLessThan(100_000);
  expect(await checkpoints.hashesAt(shared, ["a"])).toEqual([hash("a\n")]);
  expect(pathsOf((await checkpoints.compare(shared, await checkpoints.take())).files)).toEqual(["second"]);
  await checkpoints.freeUnkept(() => false);
  expect(fs.existsSync(store)).toBe(false);
});

describe("uncommitted work", () => {
  const cases = {
    "reset --hard": ["a"],
    "checkout -- .": ["a"],
    "clean -f": ["new"],
    "rm -f a src/b": ["a"],
    "stash -u": [],
    "mv a moved": [],
    "commit -am Save": [],
  };
  for (const [line, lost] of Object.entries(cases)) {
    test.each(["false", "true"])(`git ${line} loses [${lost.join()}], with autocrlf %s`, async (autocrlf) => {
      const s = sandbox({ a: "a\r\n", "src/b": "b\r\n" });
      s.git("init", "-b", "main");
      s.git("config", "core.autocrlf", autocrlf);
      s.commit();
      s.write({ a: "a day of work\r\n", new: "notes\r\n" });
      expect((await across(s.world, () => s.git(...line.split(" ")))).lost).toEqual(lost);
    });
  }

  test("is not lost to a formatter", async () => {
    const s = repository();
    s.write({ a: "my  work" });
    expect(await across(s.world, () => s.write({ a: "my work" }))).toMatchObject({ files: ["a"], lost: [] });
  });
});
