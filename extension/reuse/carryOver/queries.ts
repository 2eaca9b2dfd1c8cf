// A search, a listing or a git read is made again on the real workspace. Its old result still holds if the
// two differ only in files that the run itself went on to edit.
import { canonicalJson, type Json } from "../../base/json";
import type { WorldOp } from "../../protocol/script";
import { partsOfDiff } from "../../workspace/git/byFile";
import type { Match } from "../../workspace/search/ripgrep";

type Item = string | Match;
type IsOwn = (path: string) => boolean;

const pathOf = (item: Item) => (typeof item === "string" ? item : item.path);
const lineOf = (item: Item) => (typeof item === "string" ? 0 : item.line);

/** A search's or listing's old items for the files that the run has edited since, and today's for the rest. */
export function merge(old: Item[], today: Item[], isOwn: IsOwn): Item[] {
  return old
    .filter((item) => isOwn(pathOf(item)))
    .concat(today.filter((item) => !isOwn(pathOf(item))))
    .sort((a, b) => (pathOf(a) === pathOf(b) ? lineOf(a) - lineOf(b) : pathOf(a) < pathOf(b) ? -1 : 1));
}

/** The items in a tool's result. It may be clipped or misread, so check what is made of them by its hash. */
export function itemsIn(text: string, op: WorldOp): Item[] {
  const lines = text.split("\n");
  if (op === "glob") return lines;
  return lines.flatMap((line) => {
    const [, path, number, text = ""] = /^(.*?):(\d+):(.*)$/s.exec(line) ?? [];
    return path === undefined ? [] : [{ path, line: Number(number), text }];
  });
}

const pathsBut = (paths: Json | undefined, isOwn: IsOwn) =>
  (paths as string[]).filter((path) => !isOwn(path));

/** Each git read's result, less what it says of some files. */
const WITHOUT: Partial<Record<WorldOp, (value: Json, isOwn: IsOwn) => unknown>> = {
  "git-changed-files": pathsBut,
  "git-changes": (value, isOwn) => {
    const { base, files } = value as { base?: string; files: { path: string }[] };
    return [base, files.filter(({ path }) => !isOwn(path))];
  },
  "git-diff": (diff, isOwn) =>
    partsOfDiff(diff as string).filter(({ path }) => path === undefined || !isOwn(path)),
  "git-status": (value, isOwn) => {
    const { unstaged, untracked, clean, ...rest } = value as Record<string, Json>;
    return [rest, pathsBut(unstaged, isOwn), pathsBut(untracked, isOwn)];
  },
};

export function differOnlyIn(op: WorldOp, old: Json, today: Json, isOwn: IsOwn): boolean {
  const without = WITHOUT[op];
  return !!without && canonicalJson(without(old, isOwn)) === canonicalJson(without(today, isOwn));
}
