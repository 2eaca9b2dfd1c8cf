import type { ShownContent } from "../../protocol/agentEvents";
import type { ToolCall } from "../../protocol/model";
import type { FileChange } from "../../protocol/world";
import type { ChangeRecorder, Written } from "../../workspace/files/edits";
import type { Location } from "../../workspace/files/locate";
import type { ActiveAsk } from "../activeAsk";
import type { AgentDeps } from "../ports";
import { accessFile } from "./fileAccess";
import { defineTool, type ToolContext } from "./tool";
import { explainMissedBlot, refuseBlots, refuseUnseen } from "./writeGuards";

const EDIT = "edit_file";
const WRITE = "write_file";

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

export const WRITING_TOOLS = [editFile, writeFile];

export function isWrite({ name }: ToolCall): boolean {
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

function withdraw(active: ActiveAsk, { path, before, after }: FileChange): void {
  const { nodeId } = active;
  active.record({ type: "file-changed", nodeId, path, before: after, after: before, withdrawn: true });
}

function report(path: string, tool: string, { change, saw, unsaved }: Written, context: ToolContext): string {
  context.saw.push(...saw);
  if (!change) return `${path} already holds that text.`;
  const { text, shown } = landed(path, tool, change);
  context.annotate({ shown });
  return unsaved ? `${text} It is open in the editor and unsaved, so commands do not see this yet.` : text;
}

function landed(named: string, tool: string, { path, before, after }: FileChange) {
  const shown: ShownContent = { path, hash: after!, ...(tool === EDIT && { basedOn: before! }) };
  return { text: `${before === null ? "Created" : "Changed"} ${named}.`, shown };
}

/** What became of a write that an earlier session had announced: its result, "undone", or undefined if unknown. */
export async function fateOfCutOffWrite(call: ToolCall, active: ActiveAsk, { history, world }: AgentDeps) {
  const change = history.findLast((event) => event.type === "file-changed" && event.nodeId === active.nodeId);
  if (change?.type !== "file-changed") return undefined;
  if (change.withdrawn) return "undone";
  world.tidyAfter(change);
  const { path, before, after } = change;
  const hash = await world.hashOf(path).catch(() => undefined);
  if (hash === after)
    return { ...landed(path, call.name, change), saw: [{ kind: "file" as const, path, hash: before }] };
  if (hash !== before) return undefined;
  withdraw(active, change);
  return "undone";
}
