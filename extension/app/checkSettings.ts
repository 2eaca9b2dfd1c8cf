import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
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
  return { settings: { ...settings, modelMap }, problems: [...limitProblems(settings), ...problems] };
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
