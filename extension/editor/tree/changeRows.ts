import path from "node:path";
import { t } from "@vscode/l10n";
import { changeWord } from "../../wording/runs";
import { type NetCommandChange, netCommandChanges } from "../../protocol/state/commandChanges";
import { pathsOf, type RunState } from "../../protocol/state/runState";
import { type NetChange, netChanges } from "../../protocol/state/selectors";
import { oneLine } from "../../wording/text";
import { plural } from "../../wording/words";
import { joined } from "../ui/words";
import { icon, ICONS, paged, type Row } from "./row";

function fileRow(
  { runId }: RunState,
  { path: file, how }: Pick<NetChange, "path" | "how">,
  note = changeWord(how),
) {
  const folder = path.dirname(file);
  const description = joined(folder !== "." && folder, note);
  return { runId, subject: file, label: path.basename(file), description, icon: icon(`diff-${how}`) };
}

export function changeRows(state: RunState, leftOver?: string[]): Row[] {
  const changes = netChanges(state, leftOver);
  if (changes.length === 0) return [];
  const row = {
    key: leftOver ? "leftOver" : "changes",
    runId: state.runId,
    subject: leftOver && { paths: leftOver, leftOver: true },
  };
  const rowOf = (change: NetChange): Row => ({
    ...fileRow(state, change),
    key: `change:${change.path}`,
    command: "dwf.reviewChanges",
  });
  const children = () => paged(row, changes, { rowOf });
  return [
    {
      ...row,
      label: plural(changes.length, "changed file"),
      description: leftOver && t("left by an earlier run"),
      icon: icon("diff"),
      tags: ["changes", state.status !== "running" && "undoable"],
      children,
    },
  ];
}

export function commandChangeRows(state: RunState): Row[] {
  const changes = netCommandChanges(state);
  if (changes.length === 0) return [];
  const row = { key: "commandChanges", runId: state.runId, subject: pathsOf(changes) };
  const restorable = state.status !== "running" && "restorable";
  const vanished = t("uncommitted work vanished");
  const rowOf = (change: NetCommandChange): Row => ({
    ...fileRow(state, change, change.vanished ? vanished : undefined),
    ...(change.vanished && { icon: ICONS.partlyFailed }),
    key: `commandChange:${change.path}`,
    tooltip: `${change.path}\n${oneLine(change.command, 200)}`,
    tags: [restorable],
    command: "dwf.reviewCommandChanges",
  });
  const hasLoss = changes.some((change) => change.vanished);
  return [
    {
      ...row,
      label: t("Commands: {0} changed", plural(changes.length, "file")),
      description: hasLoss ? vanished : undefined,
      icon: hasLoss ? ICONS.partlyFailed : icon("terminal"),
      tags: ["commandChanges", restorable],
      children: () => paged(row, changes, { rowOf }),
    },
  ];
}
