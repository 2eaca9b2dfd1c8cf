import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import { mcpServerOf } from "../protocol/model";
import { type AvailableModels, resolveModels, unreplacedModels } from "../protocol/modelIds";
import { hasAsks } from "../protocol/script";
import { limitProblems, type SettingProblem } from "../protocol/settings";
import type { Launch } from "../runs/api";
import type { Project } from "./project";

export async function availableModels({ models, listsEveryModel }: Project): Promise<AvailableModels> {
  const listed = await models.list().catch((error: unknown) => {
    throw new Refusal(`The models could not be listed: ${messageOf(error)}`);
  });
  return { ids: listed.map(({ id }) => id), isComplete: listsEveryModel };
}

/** Resolves a run's models and finds what is wrong with its settings, before anything is spent. */
export async function checkSettings(
  project: Project,
  { script, rehearsal, settings }: Pick<Launch, "script" | "rehearsal" | "settings">,
) {
  if (rehearsal || !hasAsks(script)) return { settings, problems: limitProblems(settings) };
  // Listing may cost a request to a server, so it is done only if the answer matters.
  const needsList = project.listsEveryModel || unreplacedModels(script, settings).length > 0;
  const available = needsList ? await availableModels(project) : { ids: [], isComplete: false };
  const { modelMap, problems } = resolveModels(script, settings, available);
  return {
    settings: { ...settings, modelMap },
    problems: [...limitProblems(settings), ...problems, ...serverProblems(project, settings)],
  };
}

/** Without its servers, a run would go on with subagents that answer from memory. */
function serverProblems({ externalTools }: Project, settings: Launch["settings"]): SettingProblem[] {
  const needed = new Set(settings.externalTools.flatMap((name) => mcpServerOf(name) ?? []));
  if (needed.size === 0) return [];
  for (const { name } of externalTools?.list() ?? []) needed.delete(mcpServerOf(name) ?? "");
  const message = t(
    "This run's subagents use the tools of MCP servers that are not connected: {0}. Go on with it in a terminal, with --mcp-config.",
    [...needed].join(", "),
  );
  return needed.size > 0 ? [{ field: "externalTools", message }] : [];
}

/** A refusal that keeps its fields, so that a host can say which flag or control mends each. */
export class SettingProblems extends Refusal {
  constructor(readonly problems: SettingProblem[]) {
    super(problems.map(({ message }) => message).join("\n"));
  }
}

export function refuseProblems(problems: SettingProblem[]): void {
  if (problems.length > 0) throw new SettingProblems(problems);
}
