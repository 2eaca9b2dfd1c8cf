import { expect, test } from "vitest";
import { oneLine } from "../../extension/wording/text";
import { revealed, withoutIcons, withoutLinks } from "../../extension/editor/ui/plainText";

test("a long text is clipped between characters, and says so", () => {
  expect(oneLine("a\r\n\tb ")).toBe("a b");
  expect(oneLine("😀".repeat(5), 3)).toBe("😀😀😀…");
  expect(oneLine(`ls${" ".repeat(10_000)}; rm -r .`)).toBe("ls…");
});

test("link and icon markup is broken without changing what is seen", () => {
  const text = "[a](command:x) $(bug) [b](https://example.com)";
  const inert = withoutIcons(withoutLinks(text));
  expect(inert).not.toMatch(/[\]$]\(/);
  expect(inert.replaceAll("\u200b", "")).toBe(text);
});

test("invisible characters in a command are spelled out", () => {
  expect(revealed("a\u202eb\r\n\t文")).toBe("a\\u{202e}b\\u{d}\n\t文");
});
