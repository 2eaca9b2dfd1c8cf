import { WorkflowError } from "../../protocol/errors";
import type { WorldCall } from "../../protocol/world";
import { observationsOf } from "../../workspace/failures";
import type { Match } from "../../workspace/search/ripgrep";
import { accessFile } from "./fileAccess";
import { defineTool, linesThatFit, type ReadingContext } from "./tool";

const MAX_PAGE_LINES = 2000;

export const readFile = defineTool<{ path: string; startLine?: number; endLine?: number }, ReadingContext>({
  name: "read_file",
  description:
    "Reads a text file. Each line comes after its number and a tab, which are not part of the file. A long file comes in pages.",
  properties: {
    path: { type: "string", minLength: 1 },
    startLine: { type: "integer", description: "Counts from 1." },
    endLine: { type: "integer", description: "Inclusive." },
  },
  required: ["path"],
  async run({ path, startLine = 1, endLine = 0 }, context) {
    const { world, saw, maxBytes } = context;
    const file = await accessFile(path, "read", context);
    const read = await world.readText(file).catch(async (error: unknown) => {
      // A folder, or a file too large to read, may be neither in a later run.
      if (observationsOf(error).length === 0)
        saw.push({ kind: "file", path: file.path, hash: await world.hashOf(path) });
      throw error;
    });
    saw.push(...read.saw);
    if (read.text.includes("\0")) throw new Error(`${path} is a binary file, or text that is not UTF-8.`);
    if (read.text === "") return "(The file is empty.)";

    const lines = read.text.replace(/\r?\n$/, "").split(/\r?\n/);
    const first = Math.max(1, startLine);
    const last = endLine > 0 ? Math.min(endLine, lines.length) : lines.length;
    if (first > last) throw new Error(`No lines are in that range. ${path} has lines 1 to ${lines.length}.`);
    const wanted = lines.slice(first - 1, Math.min(last, first - 1 + MAX_PAGE_LINES));
    const page = linesThatFit(
      wanted.map((line, index) => `${first + index}\t${line}`),
      maxBytes,
    );
    const next = first + page.length;
    if (next <= last)
      page.push(`[Lines ${first}-${next - 1} of ${lines.length}. Go on with startLine ${next}.]`);
    return page.join("\n");
  },
});

export const listFiles = defineTool<{ pattern: string }, ReadingContext>({
  name: "list_files",
  description:
    "Lists the workspace's files that match a glob, such as src/**/*.ts. Leaves out what git ignores.",
  properties: { pattern: { type: "string", minLength: 1 } },
  required: ["pattern"],
  async run({ pattern }, context) {
    const paths = await query<string>({ op: "glob", args: [pattern] }, context);
    return listing(paths, "files", context) || "No file matches. Use **/ to look inside folders.";
  },
});

export const search = defineTool<{ pattern: string; glob?: string }, ReadingContext>({
  name: "search",
  description: "Searches the workspace's files with a ripgrep regular expression. Gives path:line:text.",
  properties: {
    pattern: { type: "string", minLength: 1 },
    glob: { type: "string", description: "Only files that match this, such as **/*.ts." },
  },
  required: ["pattern"],
  async run({ pattern, glob }, context) {
    const matches = await query<Match>({ op: "grep", args: glob ? [pattern, glob] : [pattern] }, context);
    const lines = matches.map(({ path, line, text }) => `${path}:${line}:${text}`);
    return (
      listing(lines, "matches", context) || "Nothing matches. Secret and git-ignored files are not searched."
    );
  },
});

async function query<Item>(call: WorldCall, { world, stop, saw }: ReadingContext): Promise<Item[]> {
  try {
    const answer = await world.perform({ ...call, forModel: true }, stop);
    saw.push(...answer.saw);
    return answer.value as Item[];
  } catch (error) {
    const tooMany = error instanceof WorkflowError && error.code === "WorldReadCapExceeded";
    if (tooMany) saw.push({ kind: "workspace", state: await world.snapshot() });
    throw error;
  }
}

function listing(lines: string[], noun: string, { maxBytes }: ReadingContext): string {
  const shown = linesThatFit(lines, maxBytes);
  if (shown.length === lines.length) return lines.join("\n");
  return `${shown.join("\n")}\n[The first ${shown.length} of ${lines.length} ${noun}. Narrow it to see the rest.]`;
}
