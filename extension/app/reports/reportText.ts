// A run as a document for someone who does not have its store: a colleague, or a CI service.
import { textFilter } from "../../agent/secretFilter";
import { isJsonObject } from "../../base/json";
import type { ReportFormat } from "../../protocol/findings";
import type { RunState } from "../../protocol/state/runState";
import { worldOf } from "../../runs/workspaceWorld";
import { git } from "../../workspace/git/process";
import { BLOT } from "../../workspace/secrets/secretText";
import { workspacePath } from "../findings";
import type { Project } from "../project";
import { annotations } from "./annotations";
import { markdown } from "./markdown";
import { page } from "./page";
import type { ReportSource } from "./source";
import { sarif } from "./sarif";
import { withoutRoot } from "./withoutRoot";

const LONGEST_PASSWORD = 200;
const WRITERS = { sarif, github: annotations, markdown, html: page } satisfies Record<ReportFormat, unknown>;

/** Secrets are blotted, and no path says where the workspace is on this machine. */
export async function reportText(project: Project, state: RunState, format: ReportFormat): Promise<string> {
  const { workspace, runs, distDir } = project;
  const [filter, prefix] = await Promise.all([
    textFilter(worldOf(project), project.models),
    git(workspace, ["rev-parse", "--show-prefix"]).catch(() => ""),
  ]);
  const roots = [...new Set([workspace, state.origin!.workspace])];
  const blot = (text: string) => roots.reduce(withoutRoot, filter(text));
  const source: ReportSource = {
    state: blotted(state, blot),
    blot,
    folder: runs.folderOf(state.runId),
    distDir,
    repositoryPath(given) {
      const inside = workspacePath(workspace, given);
      return inside && prefix.replace(/\n$/, "") + inside;
    },
  };
  return WRITERS[format](source);
}

/** Before anything is cut short, which could leave half a secret that nothing would recognise. */
function blotted(state: RunState, blot: (text: string) => string): RunState {
  const known = new Map<string, string>();
  const once = (text: string) => known.get(text) ?? known.set(text, blot(text)).get(text)!;
  function within(value: unknown, name = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => within(item));
    if (isJsonObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, member]) => [once(key), within(member, key)]),
      );
    if (typeof value !== "string") return value;
    // A password is known only by the name beside it.
    const named = value.length <= LONGEST_PASSWORD && `"${name}": "${value}"`;
    return named && once(value) === value && once(named) !== named ? BLOT : once(value);
  }
  return within(state) as RunState;
}
