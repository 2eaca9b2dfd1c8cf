import type { ShownContent } from "../../protocol/agentEvents";
import { linesThatFit } from "./tool";

const MAX_PAGE_LINES = 2000;

interface Request {
  path: string;
  hash: string;
  text: string;
  maxBytes: number;
  startLine?: number;
  /** 0 for the file's end. */
  endLine?: number;
}

/** As many numbered lines of a file as fit, and which those are. */
export function pageOf({ path, hash, text, maxBytes, startLine = 1, endLine = 0 }: Request) {
  const page = (text: string, from: number, to: number, of: number) => ({
    text,
    shown: { path, hash, lines: { from, to, of } } satisfies ShownContent,
  });
  if (text === "") return page("(The file is empty.)", 1, 0, 0);
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const first = Math.max(1, startLine);
  const last = endLine > 0 ? Math.min(endLine, lines.length) : lines.length;
  if (first > last) throw new Error(`No lines are in that range. ${path} has lines 1 to ${lines.length}.`);
  const wanted = lines.slice(first - 1, Math.min(last, first - 1 + MAX_PAGE_LINES));
  const numbered = linesThatFit(
    wanted.map((line, index) => `${first + index}\t${line}`),
    maxBytes,
  );
  const next = first + numbered.length;
  // One line that is longer than a page loses its middle.
  const isClipped = Buffer.byteLength(numbered[0]!) > maxBytes;
  if (next <= last)
    numbered.push(`[Lines ${first}-${next - 1} of ${lines.length}. Go on with startLine ${next}.]`);
  return page(numbered.join("\n"), first, isClipped ? first - 1 : next - 1, lines.length);
}
