import type { ShownContent } from "../../protocol/agentEvents";
import type { ToolCall } from "../../protocol/model";
import type { FileChange } from "../../protocol/world";
import type { ChangeRecorder, Written } from "../../workspace/files/edits";
import type { Location } from "../../workspace/files/locate";
import type { ActiveAsk } from "../activeAsk";
import type { AgentDeps } from "../ports";
import { accessFile } from "./fileAccess";
import { defineTool, type Tool, type ToolContext } from "./tool";
import { explainMissedBlot, refuseBlots, refuseOutdated, refuseUnseen } from "./writeGuards";

const EDIT = "edit_file";
const WRITE = "write_file";
const MOVE = "move_file";
const DELETE = "delete_file";

export const editFile = defineTool<{ path: string; oldText: string; newText: string }>({
  name: EDIT,
  description: "Replaces one passage of a file. The file keeps its own line ends.",
  properties: {
    path: { type: "string", minLength: 1 },
    oldText: {
      type: "string",
      description: "Exactly as in the file, without line numbers, and long enough to occur only once.",
    },
    newText: { type: "string" },
  },
  required: ["path", "oldText", "newText"],
  async run({ path, oldText, newText }, context) {
    const file = await accessFile(path, "write", context);
    const written = await context.world
      .editFile(file, oldText, newText, recorderFor(context))
      .catch((error: Error) => {
        throw explainMissedBlot(error, oldText);
      });
    return report(path, EDIT, written, context);
  },
});

export const writeFile = defineTool<{ path: string; content: string }>({
  name: WRITE,
  description:
    "Creates a file, with its folders, or replaces all the text of one that you have read. For a part, use edit_file.",
  properties: { path: { type: "string", minLength: 1 }, content: { type: "string" } },
  required: ["path", "content"],
  async run({ path, content }, context) {
    const file = await accessFile(path, "write", context);
    const written = await context.world.writeFile(file, content, recorderFor(context, file));
    return report(path, WRITE, written, context);
  },
});

const moveFile = defineTool<{ path: string; newPath: string }>({
  name: MOVE,
  description: "Moves or renames one file, making folders as needed. It replaces nothing.",
  properties: { path: { type: "string", minLength: 1 }, newPath: { type: "string", minLength: 1 } },
  required: ["path", "newPath"],
  async run({ path, newPath }, context) {
    const file = await accessFile(path, "write", context);
    // At its new place it may need no permission to be read.
    await accessFile(path, "read", context);
    const target = await accessFile(newPath, "write", context);
    const { change, saw } = await context.world.moveFile(file, target, {
      ...recorderFor(context),
      vet: ({ hash }) => refuseOutdated(file, hash, context),
    });
    context.saw.push(...saw);
    const hash = change!.before!;
    const isKnown = context.conversation.knownFiles.standingOf(file.path, hash) === "seen";
    context.annotate({ changed: true, shown: isKnown ? { path: target.path, hash } : undefined });
    return `Moved ${path} to ${newPath}.`;
  },
});

const deleteFile = defineTool<{ path: string }>({
  name: DELETE,
  description: "Deletes one file. If it is text, you must have read it.",
  properties: { path: { type: "string", minLength: 1 } },
  required: ["path"],
  async run({ path }, context) {
    const file = await accessFile(path, "write", context);
    const written = await context.world.deleteFile(file, {
      ...recorderFor(context),
      vet: ({ text, hash }) =>
        text === undefined
          ? refuseOutdated(file, hash, context)
          : refuseUnseen(file, { text, hash }, context),
    });
    return report(path, DELETE, written, context);
  },
});

export const WRITING_TOOLS: Tool[] = [editFile, writeFile, moveFile, deleteFile];

export function isWrite({ name }: Pick<ToolCall, "name">): boolean {
  return WRITING_TOOLS.some(({ spec }) => spec.name === name);
}

/** `replaced` is the file, if all of its text is to go. */
function recorderFor(context: ToolContext, replaced?: Location): ChangeRecorder {
  const { deps, active, announce } = context;
  return {
    blobs: deps.blobs,
    async vet(old, newText) {
      if (replaced && old) await refuseUnseen(replaced, old, context);
      await refuseBlots(old?.text ?? "", newText, context);
    },
    async onChange(change) {
      active.record({ type: "file-changed", nodeId: active.nodeId, ...change });
      await announce();
    },
    onWithdrawn: (change) => withdraw(active, change),
  };
}

function withdraw(
  active: ActiveAsk,
  { path, before, after, worktree, executable, ignored }: FileChange,
): void {
  const reverse = { path, before: after, after: before, worktree, executable, ignored };
  active.record({ type: "file-changed", nodeId: active.nodeId, ...reverse, withdrawn: true });
}

function report(path: string, tool: string, { change, saw, unsaved }: Written, context: ToolContext): string {
  context.saw.push(...saw);
  if (!change) return `${path} already holds that text.`;
  const { text, ...notes } = landed(path, tool, change);
  context.annotate(notes);
  return unsaved ? `${text} It is open in the editor and unsaved, so commands do not see this yet.` : text;
}

function landed(named: string, tool: string, { path, before, after }: FileChange) {
  const changed = true as const;
  if (after === null) return { text: `${tool === MOVE ? "Moved" : "Deleted"} ${named}.`, changed };
  const shown: ShownContent = { path, hash: after, ...(tool === EDIT && { basedOn: before! }) };
  return { text: `${before === null ? "Created" : "Changed"} ${named}.`, shown, changed };
}

/** What became of a write that an earlier session had announced: its result, "undone", or undefined if unknown. */
export async function fateOfCutOffWrite(call: ToolCall, active: ActiveAsk, { history, world }: AgentDeps) {
  const change = history.findLast((event) => event.type === "file-changed" && event.nodeId === active.nodeId);
  if (change?.type !== "file-changed") return undefined;
  if (change.withdrawn) return "undone";
  world.tidyAfter(change);
  const { path, before, after } = change;
  const hash = await world.hashOf(path).catch(() => undefined);
  // A move that got only as far as its copy is finished by making it again.
  if (hash === after && call.name === MOVE && after !== null) return "undone";
  if (hash === after)
    return { ...landed(path, call.name, change), saw: [{ kind: "file" as const, path, hash: before }] };
  if (hash !== before) return undefined;
  withdraw(active, change);
  return "undone";
}
