// Finding things when several folders are open.
import { t } from "@vscode/l10n";
import { groupBy } from "../base/groupBy";
import { Refusal } from "../protocol/errors";
import type { RunSummary } from "../protocol/state/summary";
import type { Project } from "./project";
import { listSaved, type SavedWorkflow } from "./saved/library";

/** A run, with the project that holds it. */
export type Located<Holder extends Project = Project> = Holder & { summary: RunSummary };

export async function findRun<Holder extends Project>(
  projects: Holder[],
  runId: string,
): Promise<Located<Holder>> {
  for (const project of projects) {
    const summary = await project.runs.summaryOf(runId);
    if (summary) return { ...project, summary };
  }
  throw new Refusal(t("This workspace has no run {0}. It may have been deleted.", runId)).inPlainWords(
    t("That run is no longer there. It may have been deleted."),
  );
}

/** Newest first. */
export async function allRuns<Holder extends Project>(projects: Holder[]): Promise<Located<Holder>[]> {
  const lists = projects.map(async (project) =>
    (await project.runs.list()).map((summary) => ({ ...project, summary })),
  );
  return (await Promise.all(lists)).flat().sort((a, b) => b.summary.startedAt - a.summary.startedAt);
}

export async function stateOf({ runs, summary }: Located) {
  return (await runs.load(summary.runId)).state;
}

/** Each global one comes once, and is hidden only if every folder hides it. */
export async function allSaved(projects: Project[]): Promise<SavedWorkflow[]> {
  const lists = await Promise.all(projects.map(({ workspace, compile }) => listSaved(workspace, compile)));
  return [...groupBy(lists.flat(), ({ path }) => path).values()]
    .map((same) => same.find(({ hidden }) => !hidden) ?? same[0]!)
    .sort((a, b) => Number(a.scope === "global") - Number(b.scope === "global"));
}

/** A model is told of every folder's workflows, so a name need not be of the folder being edited. */
export function onlyProjectWhere<Holder extends Project>(
  projects: Holder[],
  holds: (workspace: string) => unknown,
) {
  const holders = projects.filter(({ workspace }) => holds(workspace));
  return holders.length === 1 ? holders[0] : undefined;
}
