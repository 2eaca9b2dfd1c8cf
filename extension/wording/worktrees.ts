import { t } from "@vscode/l10n";
import type { ScriptManifest } from "../protocol/script";
import type { RunState } from "../protocol/state/runState";
import type { WorktreeStatus } from "../protocol/state/worktrees";
import type { PoolUsage } from "../protocol/worktrees";
import { formatBytes, plural } from "./words";

const FILES_NAMED = 10;

export function worktreeWords(status: WorktreeStatus): string {
  return {
    unchanged: t("unchanged"),
    changed: t("not merged"),
    conflicted: t("in conflict"),
    committed: t("on a branch"),
    merged: t("merged"),
    discarded: t("discarded"),
  }[status];
}

export const conflictWords = (name: string, conflicts: string[]) =>
  t(
    '"{0}" was not merged, and the workspace is as it was. It conflicts in: {1}',
    name,
    conflicts.join(t(", ")),
  );

/** For a run that is not running: each merge of it that was cut off. */
export function cutOffMergeWords({ worktrees }: Pick<RunState, "worktrees">): string[] {
  return Object.values(worktrees).flatMap(({ name, merging, wasTakenBack }) => {
    if (!merging)
      return wasTakenBack
        ? t('The merge of "{0}" was cut off, and taken back. Its changes are still in the worktree.', name)
        : [];
    const paths = merging.restorations.slice(0, FILES_NAMED).map(({ path }) => path);
    if (merging.restorations.length > FILES_NAMED) paths.push("…");
    return t(
      'The merge of "{0}" was cut off, and part of it may be in these files: {1}. Resume the run to take it back.',
      name,
      paths.join(t(", ")),
    );
  });
}

export const leftOutWords = (paths: string[]) =>
  t(
    "These ignored folders are too large to copy, so commands in worktrees ran without them: {0}",
    paths.join(t(", ")),
  );

export const poolWords = ({ folders, bytes }: PoolUsage) =>
  t("{0}, {1}", plural(folders, "folder"), formatBytes(bytes));

/** What the approval says about a script's worktrees. Undefined if it makes none. */
export function worktreePlanWords(
  script: Pick<ScriptManifest, "sites" | "makesBranches">,
): string | undefined {
  const branches =
    script.makesBranches &&
    t(
      "Some subagents work in a private copy, from your last commit. If they may run git and they commit, your repository gains their branches. No branch of yours moves.",
    );
  return [copiesWords(script), branches].filter(Boolean).join(" ") || undefined;
}

function copiesWords({ sites }: Pick<ScriptManifest, "sites">): string | undefined {
  if (!sites.some((site) => site.kind === "worktree")) return undefined;
  return sites.some((site) => site.kind === "world-read" && site.op === "merge")
    ? t(
        "It works in private copies of the workspace, and merges their changes into yours. A merge can be undone.",
      )
    : t("It works in private copies of the workspace, and leaves their changes for you to merge.");
}
