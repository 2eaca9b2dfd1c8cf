// How a model gives a script: as text, or as the path of a file.
import { worldOf } from "../../runs/workspaceWorld";
import { refuseNewBlots } from "../scripts/blots";
import { scriptPathIn } from "../scripts/scriptPath";
import { requireOneOf, text, type ToolHost } from "./tool";

export const SCRIPT = text("The script's text.");
export const PATH = text("A script file, relative to the workspace.");

export async function scriptPathOf(host: ToolHost, given: string): Promise<string> {
  const projects = await host.projects();
  return scriptPathIn(
    projects.map((project) => ({ name: project.name, path: project.workspace, world: worldOf(project) })),
    given,
  );
}

/** Of two fields, the first is a script's text and the second its path. */
export async function scriptOf(host: ToolHost, fields: Record<string, string | undefined>) {
  requireOneOf(fields);
  const [inline, given] = Object.values(fields);
  if (inline) {
    refuseNewBlots(inline);
    return { source: inline };
  }
  const file = await scriptPathOf(host, given!);
  return { source: host.files.read(file), file };
}
