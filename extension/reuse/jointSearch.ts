import { groupBy } from "../base/groupBy";
import type { WorldCall } from "../protocol/world";
import type { Match } from "../workspace/search/ripgrep";
import type { Disk } from "./disk";
import type { Write } from "./earlierWork";
import { lineTester, requiredTexts } from "./patterns";

export interface Hit {
  match: Match;
  /** The hash of the earlier content that holds the line. Absent for the disk's. */
  version?: string | null;
  /** Only ripgrep could tell whether it matches. */
  unsure?: boolean;
}

/** Keeps the command line within Windows' limit. */
const MAX_PATTERN_LENGTH = 8000;
/** Ends a long line that was cut down for a model. The rest of it might match any pattern. */
const SHORTENED = /\[… part of a line of \d+ bytes\]$/;

function patternOf({ args: [pattern] }: WorldCall): string {
  return typeof pattern === "string" ? pattern : "";
}

/**
 * Runs searches that differ only in their patterns as one, over the disk and over what each file held before
 * each of `writes`, and shares out the lines. Each search's hits are by path; undefined if it fails.
 */
export async function searchJointly(
  calls: WorldCall[],
  writes: Write[],
  disk: Disk,
): Promise<(Hit[] | undefined)[]> {
  const patterns = calls.map(patternOf);
  if (calls.length === 1) return [await hitsOf(calls[0]!, patterns, writes, disk)];
  const union = patterns.map((pattern) => `(?:${pattern})`).join("|");
  const call = { ...calls[0]!, args: [union, ...calls[0]!.args.slice(1)] };
  const hits = union.length > MAX_PATTERN_LENGTH ? undefined : await hitsOf(call, patterns, writes, disk);
  if (hits && !hits.some(({ match }) => SHORTENED.test(match.text)))
    return patterns.map((pattern) => shareOf(pattern, hits));
  const halves = [calls.slice(0, calls.length >> 1), calls.slice(calls.length >> 1)];
  return (await Promise.all(halves.map((half) => searchJointly(half, writes, disk)))).flat();
}

function shareOf(pattern: string, hits: Hit[]): Hit[] {
  const test = lineTester(pattern);
  const share = [];
  for (const hit of hits) {
    const matches = test(hit.match.text);
    if (matches !== false) share.push(matches ? hit : { ...hit, unsure: true });
  }
  return share;
}

async function hitsOf(call: WorldCall, patterns: string[], writes: Write[], disk: Disk) {
  const search = async (round?: Write[]) => {
    const versions = new Map(round?.map(({ path, before }) => [path, before]));
    return ((await disk.answer(call, round)) as Match[] | undefined)
      ?.filter(({ path }) => !round || versions.has(path))
      .map((match): Hit => ({ match, version: versions.get(match.path) }));
  };
  const rounds = await roundsOf(writes, patterns.flatMap(requiredTexts), disk);
  const found = await Promise.all([undefined, ...rounds].map(search));
  if (!found.every((hits) => hits !== undefined)) return undefined;
  return found.flat().sort(({ match: a }, { match: b }) => Number(a.path > b.path) - Number(a.path < b.path));
}

/** One search sees one content of a file. It also copies each, so those that cannot match are left out. */
async function roundsOf(writes: Write[], texts: string[], disk: Disk): Promise<Write[][]> {
  const needles = texts.map((text) => Buffer.from(text));
  const rounds: Write[][] = [];
  for (const history of groupBy(writes, ({ path }) => path).values()) {
    let round = 0;
    for (const [hash, write] of new Map(history.map((write) => [write.before, write]))) {
      const content = hash === null ? undefined : await disk.stored(hash);
      if (content && needles.some((needle) => content.includes(needle))) (rounds[round++] ??= []).push(write);
    }
  }
  return rounds;
}
