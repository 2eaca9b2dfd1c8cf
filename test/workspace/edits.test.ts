import fs from "node:fs";
import { expect, test } from "vitest";
import { observationsOf } from "../../extension/workspace/failures";
import { temporaryFor } from "../../extension/workspace/files/temporaries";
import { undoChanges } from "../../extension/workspace/undo/undo";
import { failure, hash, onWindows, sandbox } from "./sandbox";

const undo = (box) => undoChanges(box.world, box.changes, box.recorder.blobs);

test.each([
  ["\uFEFFa\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\uFEFFx\r\ny\r\nz\r\nc\r\n"],
  ["a\r\nb\r\n", "b", "$&\n$1", "a\r\n$&\r\n$1\r\n"],
  ["a\r\nb\r\nc", "\nb\n", "\n", "a\r\nc"],
  ["a\nb\n", "a\r\nb", "一\r\n二", "一\n二\n"],
  ["a\r\nb\nc\nd\r\ne\r\n", "b\nc", "x\ny", "a\r\nx\ny\nd\r\ne\r\n"],
])(
  "an edit of %j keeps its BOM and line ends, and can be undone",
  async (before, oldText, newText, after) => {
    const box = sandbox({ f: before });
    const { change, saw } = await box.edit("f", oldText, newText);
    expect(box.read("f")).toBe(after);
    expect(change).toEqual({ path: "f", before: hash(before), after: hash(after) });
    expect(saw).toEqual([{ kind: "file", path: "f", hash: hash(before) }]);
    expect(await undo(box)).toEqual({ restored: ["f"], kept: [] });
    expect(box.read("f")).toBe(before);
  },
);

test("a write makes folders, and keeps an existing file's BOM, line ends and mode", async () => {
  const box = sandbox({ "run.sh": "\uFEFFa\r\n" });
  fs.chmodSync(box.at("run.sh"), 0o750);
  await box.put("run.sh", "b\nc\n");
  await box.put("new/深/f", "x\n");
  expect([box.read("run.sh"), box.read("new/深/f")]).toEqual(["\uFEFFb\r\nc\r\n", "x\n"]);
  if (!onWindows) expect(fs.statSync(box.at("run.sh")).mode & 0o777).toBe(0o750);
  expect((await box.put("new/深/f", "x\n")).change).toBeUndefined();
  expect(box.changes).toHaveLength(2);
  await expect(box.put("run.sh/inner", "")).rejects.toThrow("not a folder");
});

test("an edit that cannot be made says why and changes nothing", async () => {
  const binary = Buffer.from([0x61, 0xd6, 0, 0, 1, 0xce, 0xc4]);
  const box = sandbox({ f: "one\n\ttwo  x\none\n", binary });
  await expect(box.edit("f", "one", "")).rejects.toThrow("lines 1, 3");
  await expect(box.edit("f", "  two x", "")).rejects.toThrow("line 2 differs only in spaces");
  await expect(box.edit("f", "", "x")).rejects.toThrow("oldText is empty");
  await expect(box.edit("none", "a", "b")).rejects.toThrow("no such file");
  await expect(box.edit("binary", "a", "b")).rejects.toThrow("binary file");
  expect(observationsOf(await failure(box.edit("f", "three", "")))).toMatchObject([{ path: "f" }]);
  expect(box.changes).toEqual([]);
  expect(fs.readFileSync(box.at("binary"))).toEqual(binary);
});

test.skipIf(onWindows)("concurrent edits of one file, under any name, all land", async () => {
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  const box = sandbox({ f: numbers.map((n) => `<${n}>`).join("") });
  fs.symlinkSync("f", box.at("link"));
  await Promise.all(numbers.map((n) => box.edit(n % 2 ? "f" : "link", `<${n}>`, `[${n}]`)));
  expect(box.read("f")).toBe(numbers.map((n) => `[${n}]`).join(""));
  expect(fs.readlinkSync(box.at("link"))).toBe("f");
  expect(fs.readdirSync(box.at("."))).toEqual(["f", "link"]);
});

test("a change is recorded before it lands, and yields to an edit made meanwhile", async () => {
  const box = sandbox({ f: "a" });
  box.recorder.onChange = () => Promise.reject(new Error("disk full"));
  await expect(box.put("f", "b")).rejects.toThrow("disk full");
  expect(box.read("f")).toBe("a");
  box.recorder.onChange = async () => box.write({ f: "mine" });
  await expect(box.put("f", "b")).rejects.toThrow("changed by someone else");
  expect(box.read("f")).toBe("mine");
});

test("an edit goes into unsaved text, and can be undone after that is saved", async () => {
  const box = sandbox({ f: "\uFEFFsaved" });
  box.unsaved.set(box.at("f"), "typed text");
  expect((await box.edit("f", "text", "more")).unsaved).toBe(true);
  expect([box.read("f"), box.unsaved.get(box.at("f"))]).toEqual(["\uFEFFsaved", "typed more"]);
  box.write({ f: "\uFEFFtyped more" });
  box.unsaved.clear();
  await undo(box);
  expect(box.read("f")).toBe("\uFEFFtyped text");
});

test("undo removes created files, keeps later edits, and can be repeated", async () => {
  const box = sandbox({ twice: "0", later: "0", typing: "0", deleted: "0" });
  for (const name of ["twice", "later", "typing", "deleted", "created"]) await box.put(name, "1");
  await box.put("twice", "2");
  box.write({ later: "mine" });
  box.unsaved.set(box.at("typing"), "mine");
  fs.rmSync(box.at("deleted"));
  const kept = ["deleted", "later", "typing"];
  expect(await undo(box)).toEqual({ restored: ["created", "twice"], kept });
  expect(await undo(box)).toEqual({ restored: [], kept });
  expect(fs.readdirSync(box.at(".")).map((name) => `${name}=${box.read(name)}`)).toEqual([
    "later=mine",
    "twice=0",
    "typing=1",
  ]);
});

test("undo stops at a person's edit between two of the run's", async () => {
  const box = sandbox({ f: "a" });
  await box.edit("f", "a", "b");
  box.write({ f: "b mine" });
  await box.edit("f", "b", "c");
  expect(await undo(box)).toEqual({ restored: ["f"], kept: ["f"] });
  expect(box.read("f")).toBe("b mine");
});

test("a recorded change that never landed is passed over", async () => {
  const box = sandbox({ f: "a" });
  await box.put("f", "b");
  box.changes.push({ path: "f", before: hash("b"), after: hash("c") });
  box.changes.push({ path: "never", before: null, after: hash("c") });
  expect(await undo(box)).toEqual({ restored: ["f"], kept: [] });
  expect(box.read("f")).toBe("a");
});

test("a file that cannot be restored does not stop the others", async () => {
  const box = sandbox({ a: "lost", b: "0" });
  await box.put("a", "1");
  await box.put("b", "1");
  const { get } = box.recorder.blobs;
  box.recorder.blobs.get = (key) => (key === hash("lost") ? Promise.reject(new Error("no blob")) : get(key));
  await expect(undo(box)).rejects.toThrow(/a: no blob/);
  expect([box.read("a"), box.read("b")]).toEqual(["1", "0"]);
});

test("undo removes the folders that were made, unless they now hold something else", async () => {
  const { world, put, write, at, changes, recorder } = sandbox();
  fs.mkdirSync(at("was empty"));
  for (const name of ["a/1", "a/b/c/2", "was empty/3", "used/4"]) await put(name, "x");
  write({ "used/mine": "x" });
  await undoChanges(world, changes, recorder.blobs);
  expect(fs.readdirSync(at(".")).sort()).toEqual(["used", "was empty"]);
});

test("spaces at the end of a line need not be copied, and stay outside the edit", async () => {
  const { edit, read } = sandbox({
    "a.md": "one  \r\ntwo \t\r\nthree  \r\nfour \r\n",
    "b.md": "x \ny\nx\ny\n",
  });
  await edit("a.md", "two\nthree", "2\n3");
  await edit("b.md", "x\ny", "exact");
  expect([read("a.md"), read("b.md")]).toEqual(["one  \r\n2\r\n3  \r\nfour \r\n", "x \ny\nexact\n"]);
});

test("no search or status shows the temporary file of a write under way", async () => {
  const box = sandbox({ f: "old text" });
  box.commit();
  fs.writeFileSync(temporaryFor(box.at("f"), hash("new text")), "new text");
  expect(await box.call("glob", "*")).toEqual(["f"]);
  expect(await box.call("grep", "text")).toEqual([{ path: "f", line: 1, text: "old text" }]);
  expect(await box.call("git-changed-files")).toEqual([]);
  box.world.tidyAfter({ path: "f", before: null, after: hash("new text") });
  expect(fs.readdirSync(box.at("."))).toEqual([".git", "f"]);
});

test("where line ends are mixed, each line that a write leaves keeps its own", async () => {
  const box = sandbox({ f: "a\r\n}\nb\r\n}\r\nc\nd\r\n" });
  await box.put("f", "A\n}\nb\n}\nnew\nc\nd\n");
  expect(fs.readFileSync(box.at("f"), "utf8")).toBe("A\r\n}\nb\r\n}\r\nnew\r\nc\nd\r\n");
});
