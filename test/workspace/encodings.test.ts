import fs from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { undoChanges } from "../../extension/workspace/undo/undo";
import { sandbox } from "./sandbox";

const CODE = "int main(void) {\r\n  return the_value + other;\r\n}\r\n".repeat(20);
const source = (comment, value = 1) => `${CODE}// ${comment}\r\nint a = ${value};\r\n`;

test.each([
  ["gbk", false, "计算总和", "总和", "平均值"],
  ["gbk", false, "这个函数计算两个整数的和，并且返回计算的结果。", "整数", "小数"],
  ["shiftjis", false, "合計を計算する表", "計算", "表示"],
  ["windows1252", false, "Größe ändern, “5 €”", "Größe", "Höhe"],
  ["windows1252", false, "café", "é", "és"],
  ["windows1251", false, "Вычисляет сумму двух чисел и возвращает её", "сумму", "разность"],
  ["utf16le", true, "总和 😀", "😀", "😁"],
  ["utf16be", true, "总和", "总和", "é"],
  ["utf16le", false, "sum", "sum", "总和"],
])(
  "%s (BOM: %s) with %s is read, searched, edited and put back",
  async (encoding, addBOM, comment, word, other) => {
    const bytesOf = (text) => Buffer.from(iconv.encode(text, encoding, { addBOM }));
    const box = sandbox({ "a.c": bytesOf(source(comment)) });
    const onDisk = () => fs.readFileSync(box.at("a.c"));
    expect(await box.call("read", "a.c")).toBe(source(comment));
    // Ripgrep takes UTF-16 with no BOM for a binary file, as git does.
    if (addBOM || !encoding.startsWith("utf")) {
      for (const pattern of [word, "^//", "^// .+$"])
        expect(await box.call("grep", pattern)).toEqual([{ path: "a.c", line: 61, text: `// ${comment}` }]);
    }
    await box.edit("a.c", "a = 1", "a = 2");
    expect(onDisk()).toEqual(bytesOf(source(comment, 2)));
    await box.edit("a.c", word, other);
    expect(onDisk()).toEqual(bytesOf(source(comment.replace(word, other), 2)));
    await box.put("a.c", source(comment, 3).replaceAll("\r", ""));
    expect(onDisk()).toEqual(bytesOf(source(comment, 3)));
    await undoChanges(box.world, box.changes, box.recorder.blobs);
    expect(onDisk()).toEqual(bytesOf(source(comment)));
  },
);

test.each([
  [
    "the rarer of two codes for a character",
    iconv.encode("// これは計算の結果です ", "shiftjis"),
    "ed40879a",
  ],
  ["a byte that means nothing", iconv.encode("// Größe ändern ", "windows1252"), "81"],
  ["a stray byte in UTF-8", Buffer.from("\uFEFF// 总和 "), "ff"],
])("%s stays, on either side of an edit", async (_, start, hex) => {
  const line = Buffer.concat([start, Buffer.from(`${hex}0a`, "hex")]);
  const file = (code) => Buffer.concat([line, Buffer.from(code), line]);
  const box = sandbox({ f: file("a = 1;\n") });
  await box.edit("f", "a = 1", "a = 22");
  expect(fs.readFileSync(box.at("f"))).toEqual(file("a = 22;\n"));
});

test("a character that the encoding lacks is refused, and so is a binary file", async () => {
  const bytes = iconv.encode(source("Größe ändern"), "windows1252");
  const box = sandbox({ f: bytes, image: fs.readFileSync("media/icon.png") });
  await expect(box.edit("f", "Größe", "大小")).rejects.toThrow("windows1252, which cannot hold 大 小");
  await expect(box.call("read", "image")).rejects.toThrow("binary file");
  expect(box.changes).toEqual([]);
});

test("the editor's encoding is used, and an edit of unsaved text can be undone after a save", async () => {
  const text = (value) => `// zażółć\nint a = ${value};\n`;
  const unsaved = new Map();
  const buffers = {
    encodingOf: () => "iso88592",
    unsavedText: (file) => unsaved.get(file),
    replaceUnsavedText: async (file, newText) => void unsaved.set(file, newText),
  };
  const box = sandbox({ f: iconv.encode(text(1), "iso88592") }, { buffers });
  expect(await box.call("read", "f")).toBe(text(1));
  unsaved.set(box.at("f"), text(2));
  await box.edit("f", "= 2", "= 3");
  box.write({ f: iconv.encode(unsaved.get(box.at("f")), "iso88592") });
  unsaved.clear();
  await undoChanges(box.world, box.changes, box.recorder.blobs);
  expect(await box.call("read", "f")).toBe(text(2));
});
