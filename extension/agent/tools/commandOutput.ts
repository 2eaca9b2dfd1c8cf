// A command's output is paid for again in every later round, so a long one is stored and only its ends are shown.
import { StorageFailure } from "../../workspace/failures";
import { pageOf } from "./page";
import { linesThatFit, type ToolContext } from "./tool";

/** In bytes. A failure is worth more room than a success. */
const ROOM = { passed: 4000, failed: 12_000 };
/** Of the room, for an output that is cut. Programs end with their verdict. */
const START_SHARE = 0.2;
const END_SHARE = 0.6;
const PAGE_BYTES = 16_000;
/** Longer lines are broken, so that a page can reach all of them. */
const LONG_LINE = /[^\n]{500}(?=[^\n])/gu;
const NAME = /^output:([\da-f]{8})$/;

export const isOutputName = (path: string) => NAME.test(path);

/** `streams` has each stream's text, already filtered, by its name. */
export async function showOutput(streams: Record<string, string>, hasFailed: boolean, context: ToolContext) {
  const { deps, annotate, maxBytes } = context;
  const room = Math.min(hasFailed ? ROOM.failed : ROOM.passed, maxBytes * 0.8);
  const sections = Object.entries(streams).flatMap(([name, text]) =>
    text ? `${name}:\n${text.trimEnd()}` : [],
  );
  if (Buffer.byteLength(sections.join("\n")) <= room) return sections.join("\n");

  const broken = sections.map((section) => section.split("\n").flatMap(brokenUp));
  const output = await deps.blobs.put(Buffer.from(broken.flat().join("\n"))).catch((error: unknown) => {
    throw new StorageFailure("A command's output could not be stored", error);
  });
  annotate({ output });
  const name = `output:${output.slice(0, 8)}`;
  const sizes = sections.map((section) => Buffer.byteLength(section));
  let first = 1;
  // Each is cut alone, since either may end with the verdict.
  const shown = broken.map((lines, index) => {
    const share = Math.max(room / 2, room - (sizes[1 - index] ?? 0));
    const text = sizes[index]! <= share ? sections[index]! : endsOf(lines, share, first, name);
    first += lines.length;
    return text;
  });
  return shown.join("\n");
}

function brokenUp(line: string): string[] {
  return line.length <= 500 ? [line] : line.replace(LONG_LINE, "$&\n").split("\n");
}

/** `first` is the number of the first line in the stored output. */
function endsOf(lines: string[], bytes: number, first: number, name: string): string {
  const start = linesThatFit(lines, bytes * START_SHARE);
  const end = linesThatFit(lines.slice(start.length).reverse(), bytes * END_SHARE).reverse();
  const [from, to] = [first + start.length, first + lines.length - end.length - 1];
  const note = `[Lines ${from}-${to} are left out. If you need them, call read_file with path "${name}" and startLine ${from}.]`;
  return [...start, ...(from <= to ? [note] : []), ...end].join("\n");
}

export async function pageOfOutput(
  range: { path: string; startLine?: number; endLine?: number },
  { conversation, deps, maxBytes }: ToolContext,
): Promise<string> {
  const start = NAME.exec(range.path)![1]!;
  const hash = conversation.outputs.find((each) => each.startsWith(start));
  // The output of an ask that was carried over stayed with its own run.
  const bytes = hash && (await deps.blobs.get(hash).catch(() => undefined));
  if (!bytes) throw new Error(`${range.path} is not stored. Run the command again.`);
  const text = Buffer.from(bytes).toString();
  return pageOf({ ...range, hash, text, maxBytes: Math.min(maxBytes, PAGE_BYTES) }).text;
}
