import type { ChangeRecorder, Written } from "../../workspace/files/edits";
import type { Location } from "../../workspace/files/locate";
import { accessFile } from "./fileAccess";
import { defineTool, type ToolContext } from "./tool";

export const editFile = defineTool<{ path: string; oldText: string; newText: string }>({
  name: "edit_file",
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
  run: ({ path, oldText, newText }, context) =>
    change(path, context, (file, recorder) => context.world.editFile(file, oldText, newText, recorder)),
});

export const writeFile = defineTool<{ path: string; content: string }>({
  name: "write_file",
  description: "Creates a file, with its folders, or replaces all of its text. For a part, use edit_file.",
  properties: { path: { type: "string", minLength: 1 }, content: { type: "string" } },
  required: ["path", "content"],
  run: ({ path, content }, context) =>
    change(path, context, (file, recorder) => context.world.writeFile(file, content, recorder)),
});

async function change(
  path: string,
  context: ToolContext,
  write: (file: Location, recorder: ChangeRecorder) => Promise<Written>,
): Promise<string> {
  const { deps, active, saw, announce } = context;
  const file = await accessFile(path, "write", context);
  const written = await write(file, {
    blobs: deps.blobs,
    async onChange(fileChange) {
      active.record({ type: "file-changed", nodeId: active.nodeId, ...fileChange });
      await announce();
    },
  });
  saw.push(...written.saw);
  if (!written.change) return `${path} already holds that text.`;
  const done = `${written.change.before === null ? "Created" : "Changed"} ${path}.`;
  return written.unsaved
    ? `${done} It is open in the editor and unsaved, so commands do not see this yet.`
    : done;
}
