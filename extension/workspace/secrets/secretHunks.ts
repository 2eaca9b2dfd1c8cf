import { isSecret } from "./secretFiles";
import { BLOT } from "./secretText";

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** By a line's first character: how many of a hunk's two sides count it. */
const SIDES: Partial<Record<string, number>> = { " ": 2, "": 2, "+": 1, "-": 1, "\\": 0 };

/** A line end as it is, in JSON, and in JSON within JSON. Each lets the escaped backslashes before it by. */
const LINE_ENDS: [string, RegExp | string][] = [
  ["\n", "\n"],
  ["\\n", /\\n(?<=(?<!\\)(?:\\\\){0,8}\\n)/],
  ["\\\\n", /\\\\n(?<=(?<!\\)(?:\\{4}){0,8}\\\\n)/],
];

/** Blots a diff's changes to files with a secret name. What such a file held before, nothing else knows. */
export function withoutSecretHunks(text: string): string {
  return LINE_ENDS.reduce(
    (rest, [lineEnd, pattern]) =>
      rest.includes(`${lineEnd}+++ `) ? withoutHunks(rest.split(pattern)).join(lineEnd) : rest,
    text,
  );
}

/** Goes by each hunk's stated length, since the text after a diff may well start with "-" or a space. */
function withoutHunks(lines: string[]): string[] {
  const kept: string[] = [];
  let inSecretPatch = false;
  let left = 0;
  for (const line of lines) {
    const sides = SIDES[line.charAt(0)];
    if (inSecretPatch && line.startsWith("@@")) {
      // A merge's hunk has more sides, and is taken to its last line that looks like a diff's.
      const [, before = 1, after = 1] = HUNK_HEADER.exec(line) ?? [line, Infinity];
      left = Number(before) + Number(after);
      kept.push(BLOT);
    } else if (inSecretPatch && sides !== undefined && sides <= left) left -= sides;
    else {
      inSecretPatch = isSecretPatchHeader(kept.at(-1) ?? "", line);
      left = 0;
      kept.push(line);
    }
  }
  return kept;
}

function isSecretPatchHeader(from: string, to: string): boolean {
  if (!to.startsWith("+++ ") || !from.includes("--- ")) return false;
  // Other text may stand before a diff's first line.
  return [from.slice(from.lastIndexOf("--- ")), to].some((line) =>
    isSecret(line.slice("--- ".length).replace(/(\t|\\+t).*|\\*"|\r|\\+r$/g, "")),
  );
}
