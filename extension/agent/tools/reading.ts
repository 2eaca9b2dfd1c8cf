import type { JsonSchema } from "../../base/schema";
import type { ShownContent } from "../../protocol/agentEvents";
import type { WorldCall } from "../../protocol/world";
import { observationsOf } from "../../workspace/failures";
import type { Match } from "../../workspace/search/ripgrep";
import { UNCHANGED } from "../conversation/prompts";
import { accessFile } from "./fileAccess";
import { isOutputName, pageOfOutput } from "./commandOutput";
import { isImageName, showImage } from "./image";
import { pageOf } from "./page";
import { defineTool, linesThatFit, type ReadingContext, type ToolContext } from "./tool";

interface FileRange {
  path: string;
  startLine?: number;
  endLine?: number;
}

const READ_FILE = {
  name: "read_file",
  description:
    "Reads a text file. Each line comes after its number and a tab, which are not part of the file. A long file comes in pages.",
  properties: {
    path: { type: "string", minLength: 1 },
    startLine: { type: "integer", description: "Counts from 1." },
    endLine: { type: "integer", description: "Inclusive." },
  } satisfies Record<string, JsonSchema>,
  required: ["path" as const],
};

/** For a caller that keeps no transcript. */
export const readFile = defineTool<FileRange, ReadingContext>({
  ...READ_FILE,
  run: (range, context) => showText(range, context, () => false),
});

export const subagentsReadFile = defineTool<FileRange>({
  ...READ_FILE,
  description: `${READ_FILE.description} It also shows a PNG, JPEG, GIF or WebP image, if you can see.`,
  run(range, context) {
    if (isOutputName(range.path)) return pageOfOutput(range, context);
    return showFile(range, context, (page) =>
      context.conversation.knownFiles.isInContext("toolResult", page),
    );
  },
});

type IsInContext = (page: ShownContent) => boolean;

export function showFile(range: FileRange, context: ToolContext, isInContext: IsInContext): Promise<string> {
  return isImageName(range.path)
    ? showImage(range.path, context, isInContext)
    : showText(range, context, isInContext);
}

async function showText(
  { path, startLine, endLine }: FileRange,
  context: ReadingContext,
  isInContext: IsInContext,
) {
  const { world, saw, maxBytes } = context;
  const file = await accessFile(path, "read", context);
  const read = await world.readText(file).catch(async (error: unknown) => {
    // A folder, or a file too large to read, may be neither in a later run.
    if (observationsOf(error).length === 0)
      saw.push({ kind: "file", path: file.path, hash: await world.hashOf(path) });
    throw error;
  });
  saw.push(...read.saw);
  if (read.text.includes("\0")) throw new Error(`${path} is a binary file, not text.`);
  const { text, shown } = pageOf({ path: file.path, ...read, maxBytes, startLine, endLine });
  context.annotate?.({ shown });
  return isInContext(shown) ? UNCHANGED : text;
}

export const listFiles = defineTool<{ pattern: string }, ReadingContext>({
  name: "list_files",
  description:
    "Lists the workspace's files that match a glob, such as src/**/*.ts. Leaves out what git ignores.",
  properties: { pattern: { type: "string", minLength: 1 } },
  required: ["pattern"],
  async run({ pattern }, context) {
    const paths = await query<string[]>({ op: "glob", args: [pattern] }, context);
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
    const matches = await query<Match[]>({ op: "grep", args: glob ? [pattern, glob] : [pattern] }, context);
    const lines = matches.map(({ path, line, text }) => `${path}:${line}:${text}`);
    return (
      listing(lines, "matches", context) || "Nothing matches. Secret and git-ignored files are not searched."
    );
  },
});

/** Observed whether it succeeds or not, so that a later run can ask the same. */
export async function query<Value>(asked: WorldCall, { world, stop, saw }: ReadingContext): Promise<Value> {
  const call = { ...asked, forModel: true };
  try {
    const answer = await world.perform(call, stop);
    saw.push(...answer.saw);
    return answer.value as Value;
  } catch (error) {
    saw.push({ kind: "query", call, hash: null });
    throw error;
  }
}

export function listing(lines: string[], noun: string, { maxBytes }: ReadingContext): string {
  const shown = linesThatFit(lines, maxBytes);
  if (shown.length === lines.length) return lines.join("\n");
  return `${shown.join("\n")}\n[The first ${shown.length} of ${lines.length} ${noun}. Narrow it to see the rest.]`;
}
