import { cannot, driverError } from "../failures";
import { querySlots } from "../limits";
import { collect, records } from "../commands/output";
import { runProcess, type Sink } from "../commands/process";
import { findRepository } from "../git/repository";
import type { Workspace } from "../workspace";

export type Match = { path: string; line: number; text: string };
/** `start` is the byte of the line at which the match begins. */
export type OnMatch = (match: Match, start: number, isUtf8: boolean) => void;

/** Ripgrep gives base64 for what is not UTF-8. */
type Text = { text: string } | { bytes: string };
type MatchMessage = {
  data: { path: Text; lines: Text; line_number: number; submatches: { start: number }[] };
};

/** A byte that starts no character, a character that ends early, or one that goes on too long. */
const NOT_UTF8 = String.raw`(?-u)(?:^|[\x00-\x7F])[\x80-\xBF]|[\xC0\xC1\xF5-\xFF]|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF])(?:[^\x80-\xBF]|$)|[\xC2-\xDF][\x80-\xBF]{2}|[\xE0-\xEF][\x80-\xBF]{3}`;

export interface Walk {
  folder: string;
  flags: string[];
  signal: AbortSignal;
}

/** In no fixed order. */
export function listFiles(workspace: Workspace, walk: Walk, onFile: (path: string) => void): Promise<void> {
  const sink = records("\0", (path) => onFile(path.slice("./".length)));
  return ripgrep(workspace, walk, ["--files", "--null"], sink);
}

/** In no fixed order. */
export function findMatches(
  workspace: Workspace,
  walk: Walk,
  pattern: string,
  onMatch: OnMatch,
): Promise<void> {
  const sink = records("\n", (message) => {
    if (!message.startsWith('{"type":"match"')) return;
    const { path, lines, line_number: line, submatches } = (JSON.parse(message) as MatchMessage).data;
    const text = textOf(lines).replace(/\r?\n$/, "");
    onMatch(
      { path: textOf(path).slice("./".length), line, text },
      submatches[0]?.start ?? 0,
      "text" in lines,
    );
  });
  return ripgrep(workspace, walk, ["--json", "--crlf", "--regexp", pattern], sink);
}

/** The files with bytes that cannot be UTF-8, in which ripgrep would miss or garble what is not ASCII. */
export function listOtherEncodings(workspace: Workspace, walk: Walk, onFile: (path: string) => void) {
  const sink = records("\0", (path) => onFile(path.slice("./".length)));
  return ripgrep(workspace, walk, ["--files-with-matches", "--null", "--regexp", NOT_UTF8], sink);
}

function textOf(value: Text): string {
  return "text" in value ? value.text : Buffer.from(value.bytes, "base64").toString();
}

async function ripgrep({ ripgrepPath }: Workspace, walk: Walk, mode: string[], stdout: Sink): Promise<void> {
  // Outside a repository a .gitignore still counts, but not one in a folder above, such as the home folder.
  const ignores = findRepository(walk.folder) ? [] : ["--no-require-git", "--no-ignore-parent"];
  const common = ["--no-config", "--no-messages", "--hidden", "--glob=!.git", "--path-separator=/"];
  const stderr = collect(4096);
  const { exitCode } = await runProcess(querySlots, {
    program: ripgrepPath,
    args: [...common, ...ignores, ...walk.flags, ...mode, "--", "./"],
    cwd: walk.folder,
    signal: walk.signal,
    stdout,
    stderr: stderr.sink,
  }).catch((error: unknown) => {
    throw cannot("run ripgrep", error);
  });
  // 1 is no match, and a silent 2 is a file that could not be opened.
  const complaint = stderr.text().replace(/^rg: /, "").trim();
  if (exitCode > 2 || (exitCode === 2 && complaint)) {
    throw driverError(`The search failed: ${complaint || `ripgrep exited with code ${exitCode}.`}`);
  }
}
