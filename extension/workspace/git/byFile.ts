import { sha256 } from "../../base/hash";
import type { Json } from "../../base/json";
import type { WorldOp } from "../../protocol/script";

/** Past this, the record would cost more than asking again. */
const MAX_FILES = 500;

/** A diff's part for each file. The path is undefined where git quoted it, or the file was renamed. */
export function partsOfDiff(diff: string): { path?: string; text: string }[] {
  return diff
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((text) => ({ path: /^diff --git a\/(.*) b\/\1\n/.exec(text)?.[1], text }));
}

/** What a subagent's git read shows of each file, as a path and a short hash. Of a status, it sees the untracked files. */
export function shownByFile(op: WorldOp, value: Json): [path: string, hash: string][] | undefined {
  const paths = op === "git-status" ? (value as { untracked: string[] }).untracked : (value as string[]);
  const shown: [string, string][] =
    op === "git-diff"
      ? partsOfDiff(value as string).map(({ path = "", text }) => [path, sha256(text).slice(0, 16)])
      : paths.map((path) => [path, ""]);
  return shown.length <= MAX_FILES ? shown : undefined;
}
