import picomatch from "picomatch";
import { expect, test } from "vitest";
import { hash, sandbox } from "./sandbox";

const filesOf = (names, content = "hit\n") => Object.fromEntries(names.map((name) => [name, content]));

test.each([true, false])("ignored files and .git are never found (repository: %s)", async (repository) => {
  const { call, commit } = sandbox({
    "../.gitignore": "*\n",
    ".gitignore": "dist/\r\n*.gen.ts\r\n",
    ...filesOf(["b.ts", "a.gen.ts", "dist/a.ts", ".github/c.ts", "源/d.ts"]),
  });
  if (repository) commit("hit");
  const visible = [".github/c.ts", "b.ts", "源/d.ts"];
  expect(await call("glob", "**/*.ts")).toEqual(visible);
  for (const glob of ["dist/*", ".git/**", "a.gen.ts"]) expect(await call("glob", glob)).toEqual([]);
  for (const glob of [null, "*.ts"]) {
    expect((await call("grep", "hit", glob)).map((match) => match.path)).toEqual(visible);
  }
});

test("narrowing the walk never changes what a glob matches", async () => {
  const names = ["a.md", "-x", ".env", "src/a.ts", "src/.b.ts", "src/c.tsx", "src/x/d.ts", "src/x/y/e.md"];
  names.push("src2/a.ts", "test/src/a.ts", "文 档/a.md", "app/(shop)/p.ts");
  const { call } = sandbox(filesOf(names));
  const globs = ["*", "**", "*.md", "src/*", "src/**", "src/**/*.{ts,tsx}", "*/a.ts", "**/src/*.ts", "-x"];
  globs.push(
    "{src/x,test/src}/*.ts",
    "{a.md,src/x/d.ts}",
    "文 档/*",
    "src/?.ts",
    "src/[!a].ts*",
    "src/!(a).ts*",
  );
  globs.push("src/x/y/e.md", "**/.*", "@(src|src2)/a.ts", "src/**.ts");
  for (const glob of globs) {
    const expected = names.filter((name) => picomatch.isMatch(name, glob, { dot: true, posix: true })).sort();
    expect(expected, glob).not.toEqual([]);
    expect(await call("glob", glob), glob).toEqual(expected);
  }
});

test("globs are taken as people write them", async () => {
  const { call, at } = sandbox(filesOf(["a.ts", "src/b.ts", "app/[id]/p.ts", "app/(shop)/q.ts"]));
  const paths = async (glob) => (await call("grep", "hit", glob)).map((match) => match.path);
  expect(await call("glob", "./src/*.ts")).toEqual(["src/b.ts"]);
  expect(await call("glob", "src/")).toEqual(["src/b.ts"]);
  expect(await call("glob", at("src/*").replaceAll("\\", "/"))).toEqual(["src/b.ts"]);
  expect(await call("glob", "app/[id]/*.ts")).toEqual(["app/[id]/p.ts"]);
  expect(await call("glob", "app/(shop)/*.ts")).toEqual(["app/(shop)/q.ts"]);
  expect(await paths("./*.ts")).toEqual(["a.ts"]);
  expect(await paths("!app/**")).toEqual(["a.ts", "src/b.ts"]);
  for (const root of [".", "./", at(".").replaceAll("\\", "/")])
    expect(await paths(root), root).toHaveLength(4);
  expect(await call("glob", "./src/.//*.ts")).toEqual(["src/b.ts"]);
  expect(await paths("src")).toEqual(["src/b.ts"]);
});

test("matches are in order, and alike whatever the file's BOM and line ends", async () => {
  const { call, world, stop } = sandbox({
    "b.txt": "\uFEFF-v 一\r\nno\r\n-v 二\r\n",
    "a.txt": "-v 一\nno\n-v 二",
    "c.bin": "\0\n-v 一\n",
  });
  const expected = ["a.txt", "b.txt"].flatMap((path) => [
    { path, line: 1, text: "-v 一" },
    { path, line: 3, text: "-v 二" },
  ]);
  expect(await call("grep", "^-v .$")).toEqual(expected);
  const query = { op: "grep", args: ["-v"] };
  expect((await world.perform(query, stop.signal)).saw).toEqual([
    { kind: "query", call: query, hash: hash(JSON.stringify(expected)) },
  ]);
});

test("caps admit their limit and refuse one more", async () => {
  const { call, write } = sandbox(filesOf(Array.from({ length: 2000 }, (_, n) => `many/${n}`)));
  const refused = { code: "WorldReadCapExceeded" };
  expect(await call("glob", "many/*")).toHaveLength(2000);
  expect(await call("grep", "hit")).toHaveLength(2000);
  write({ "many/last": "hit", long: "z".repeat(300_000) });
  await expect(call("glob", "many/*")).rejects.toMatchObject(refused);
  await expect(call("grep", "hit")).rejects.toMatchObject(refused);
  await expect(call("grep", "z")).rejects.toMatchObject(refused);
  expect(await call("grep", "hit", "la*")).toHaveLength(1);
});

test("a search sees unsaved text in place of the saved", async () => {
  const { call, unsaved, at } = sandbox({ ".gitignore": "c\n", a: "hit", b: "no", c: "no" });
  unsaved.set(at("a"), "gone").set(at("b"), "one\nhit typed").set(at("c"), "hit");
  expect(await call("grep", "hit")).toEqual([{ path: "b", line: 2, text: "hit typed" }]);
});
