import { t } from "@vscode/l10n";
import type { Json } from "../../extension/base/json";
import { noCounts, type StepStatus, type StatusCounts } from "../../extension/protocol/state/runState";
import { type Tile, type Diagram, type Group, type Link, phaseGroupId, tidy } from "../graph/diagram";
import { cellText, type GraphSpec, latestByKey, reader } from "../../extension/wording/dashboardData";

export const MOST_TASKS = 500;

/** A status is the script's own word. These are coloured; any other is shown as it is. */
const STATUS_WORDS: [RegExp, StepStatus][] = [
  [/^(pending|queued|ready|todo)$/i, "queued"],
  [/^(running|working|active|in.progress)$/i, "running"],
  [/^(waiting|blocked)$/i, "waiting"],
  [/^(done|completed?|passed|succeeded)$/i, "completed"],
  [/^(failed|error(ed)?)$/i, "failed"],
  [/^(skipped|cancell?ed)$/i, "unfinished"],
];

interface TaskDiagram {
  diagram: Diagram;
  counts: Record<string, StatusCounts>;
  /** By tile, including those past `MOST_TASKS`, which are not drawn. */
  tasks: Map<string, Json>;
}

export function taskDiagram(spec: GraphSpec, items: Json[]): TaskDiagram {
  const at = (path: string | undefined, task: Json) =>
    path === undefined ? undefined : (reader(path)(task) ?? undefined);
  const idOf = (key: Json | undefined) => `task:${JSON.stringify(key)}`;
  const keyed = latestByKey(items, spec.key).filter((task) => at(spec.key, task) !== undefined);
  const tasks = new Map(keyed.map((task) => [idOf(at(spec.key, task)), task]));
  const groups = new Map<string, Group>();
  const tiles: Tile[] = [];
  const links: Link[] = [];
  const counts: TaskDiagram["counts"] = {};
  for (const [id, task] of [...tasks].slice(0, MOST_TASKS)) {
    const group = at(spec.group, task);
    const parent = group === undefined ? undefined : phaseGroupId(cellText(group));
    if (parent) groups.set(parent, { id: parent, title: cellText(group) });
    const text = cellText(at(spec.status, task));
    tiles.push({
      id,
      shape: "task",
      parent,
      title: cellText(at(spec.label, task) ?? at(spec.key, task), "key"),
      text,
      sites: [],
      steps: [id],
    });
    const status = STATUS_WORDS.find(([words]) => words.test(text))?.[1];
    if (status) counts[id] = { ...noCounts(), [status]: 1 };
    for (const key of [at(spec.dependsOn, task) ?? []].flat())
      links.push({ from: idOf(key), to: id, style: "data", meaning: t("is needed by") });
  }
  return { diagram: tidy({ groups: [...groups.values()], tiles, links }), counts, tasks };
}
