import { gitBytes } from "./process";

const BY_NAME = new RegExp(
  [
    String.raw`(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|go\.work\.sum|packages\.lock\.json|Package\.resolved)$`,
    String.raw`\.(lock|lockb|lockfile|min\.(js|css)|(js|mjs|css)\.map|pb\.go)$|_pb2\.py$`,
    String.raw`(^|/)node_modules/`,
  ].join("|"),
);
/** In a comment of its own near the top. Code that writes such a line has it inside a string. */
const MARK = /^\s*(\/\/|\/?\*+|#|--|;|<!--)\s*(@generated\b|.*\bgenerated\b.*\bdo not (edit|modify)\b)/im;
const MARK_LINES = 5;

/** Tells which files a tool wrote. `.gitattributes` has the last word, either way, as it does on GitHub. */
export async function generatedTest(root: string, paths: string[]) {
  const args = ["check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored"];
  const output = await gitBytes({ args, cwd: root, input: Buffer.from(paths.join("\0")) });
  const stated = new Map<string, boolean>();
  for (const [, path, value] of output.toString().matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)) {
    if (value !== "unspecified") stated.set(path!, stated.get(path!) || value === "set" || value === "true");
  }
  return (path: string, content: string) =>
    stated.get(path) ??
    (BY_NAME.test(path) || MARK.test(content.slice(0, 1000).split("\n", MARK_LINES).join("\n")));
}
