import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { UndoScope } from "../../protocol/state/selectors";

/** One line of the tree. A command chosen from its menu receives it. */
export interface Row {
  /** Unique within the run, and the same from one refresh to the next. */
  key: string;
  runId: string;
  /** The ask, question, artifact or files that the row stands for. */
  subject?: string | string[] | UndoScope;
  label: string;
  description?: string;
  tooltip?: string;
  icon: vscode.ThemeIcon;
  /** The manifest's menus match on these. */
  tags?: (string | false)[];
  /** What a click runs, with the run's id and the subject. */
  command?: string;
  children?: () => Row[];
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

export const ICONS = {
  queued: icon("circle-large-outline", "descriptionForeground"),
  running: icon("sync~spin", "progressBar.background"),
  waiting: icon("watch", "list.warningForeground"),
  needsYou: icon("bell-dot", "list.warningForeground"),
  completed: icon("pass", "testing.iconPassed"),
  partlyFailed: icon("warning", "list.warningForeground"),
  failed: icon("error", "testing.iconFailed"),
  unfinished: icon("debug-pause", "descriptionForeground"),
};

const PAGE = 100;

interface Listing<Item> {
  rowOf: (item: Item) => Row;
  /** What a range says about its items, so that a failure is not folded out of sight. */
  summarise?: (items: Item[]) => Pick<Row, "description" | "icon">;
}

/** Folds a long list into ranges, so that a refresh sends only the rows that are open. */
export function paged<Item>(
  parent: Pick<Row, "key" | "runId">,
  items: Item[],
  listing: Listing<Item>,
  first = 1,
): Row[] {
  if (items.length <= PAGE) return items.map(listing.rowOf);
  let size = PAGE;
  while (items.length > size * PAGE) size *= PAGE;
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
    const start = first + index * size;
    const page = items.slice(index * size, (index + 1) * size);
    const range = { key: `${parent.key}/${size}:${start}`, runId: parent.runId };
    return {
      ...range,
      label: `${start}–${start + page.length - 1}`,
      icon: icon("ellipsis"),
      ...listing.summarise?.(page),
      children: () => paged(range, page, listing, start),
    };
  });
}

export function treeItemOf({
  key,
  runId,
  subject,
  label,
  description,
  tooltip,
  icon,
  tags,
  command,
  children,
}: Row): vscode.TreeItem {
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  return {
    id: `${runId}/${key}`,
    label,
    description,
    tooltip: tooltip ?? [label, description].filter(Boolean).join("\n"),
    iconPath: icon,
    contextValue: tags?.filter(Boolean).join(" "),
    collapsibleState: children ? Collapsed : None,
    command: command ? { command, title: t("Open"), arguments: [runId, subject] } : undefined,
    accessibilityInformation: { label: [label, description].filter(Boolean).join(", ") },
  };
}
