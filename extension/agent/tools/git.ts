import { WorkflowError } from "../../protocol/errors";
import type { Json } from "../../base/json";
import type { WorldCall } from "../../protocol/world";
import { shownByFile } from "../../workspace/git/byFile";
import { textFilter } from "../secretFilter";
import { listing, query } from "./reading";
import { defineTool, linesThatFit, type ToolContext } from "./tool";

const COMMITS = 20;
const NAMED_FILES = 50;

export const gitDiff = defineTool<{ base?: string; path?: string }>({
  name: "git_diff",
  description:
    "Shows the uncommitted changes, staged or not, and names the untracked files. Needs no permission.",
  properties: {
    base: {
      type: "string",
      description: "A branch, tag or commit: also show what was committed since HEAD left it.",
    },
    path: { type: "string", description: "Only this file or folder." },
  },
  required: [],
  async run({ base, path }, context) {
    const { world, deps, maxBytes } = context;
    const diff = await changes<string>({ op: "git-diff", args: [base || null, path || null] }, context).catch(
      (error: unknown) => {
        if (error instanceof WorkflowError && error.code === "WorldReadCapExceeded") return undefined;
        throw error;
      },
    );
    const untracked = await untrackedNote(path, context);
    // Before it is cut, which could leave half a secret that nothing would recognise.
    const lines = (await textFilter(world, deps.models))(diff ?? "").split("\n");
    const fits = linesThatFit(lines, maxBytes - Buffer.byteLength(untracked)).length === lines.length;
    if (diff !== undefined && fits) return lines.join("\n") + untracked || "There are no changes.";

    const changed = await changes<string[]>({ op: "git-changed-files", args: [base || null] }, context);
    const files = within(path, changed, context);
    const advice =
      files.length > 1
        ? `[The diff is too long to show whole. Ask for one path at a time: ${someOf(files)}]`
        : "[The diff is too long to show whole. Read the file for the rest.]";
    const room = maxBytes - Buffer.byteLength(advice + untracked);
    return `${linesThatFit(lines, room).join("\n")}\n${advice}\n${untracked}`;
  },
});

export const gitLog = defineTool<{ path?: string }>({
  name: "git_log",
  description: `Lists the latest ${COMMITS} commits. Needs no permission.`,
  properties: { path: { type: "string", description: "Only those that changed this file or folder." } },
  required: [],
  async run({ path }, context) {
    type Commit = Record<"hash" | "date" | "author" | "subject", string>;
    const commits = await query<Commit[]>({ op: "git-log", args: [COMMITS, path || null] }, context);
    const lines = commits.map(
      ({ hash, date, author, subject }) => `${hash.slice(0, 12)} ${date.slice(0, 10)} ${author}: ${subject}`,
    );
    return listing(lines, "commits", context) || "There are no commits.";
  },
});

/** A git read whose result depends on the files. */
async function changes<Value extends Json>(call: WorldCall, context: ToolContext): Promise<Value> {
  const [value, basis] = await Promise.all([query<Value>(call, context), context.world.basisOf(call)]);
  Object.assign(context.saw.at(-1)!, { basis, byFile: shownByFile(call.op, value) });
  return value;
}

/** A diff leaves out new files, which are often the heart of a change. */
async function untrackedNote(path: string | undefined, context: ToolContext): Promise<string> {
  const { untracked } = await changes<{ untracked: string[] }>({ op: "git-status", args: [] }, context);
  const files = within(path, untracked, context);
  return files.length > 0 ? `Untracked, so not in the diff: ${someOf(files)}` : "";
}

function within(path: string | undefined, files: string[], { world }: ToolContext): string[] {
  const top = world.locate(path || ".").namedPath;
  return files.filter((file) => top === "." || file === top || file.startsWith(`${top}/`));
}

function someOf(files: string[]): string {
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return files.slice(0, NAMED_FILES).join(", ") + more;
}
