import { t } from "@vscode/l10n";
import type { RunState } from "../../extension/protocol/state/runState";
import { shownChanges, statusOf, type WorktreeStatus } from "../../extension/protocol/state/worktrees";
import type { WorktreeState } from "../../extension/protocol/worktrees";
import { changeWord } from "../../extension/wording/runs";
import { plural } from "../../extension/wording/words";
import { cutOffMergeWords, leftOutWords, worktreeWords } from "../../extension/wording/worktrees";
import { Button, Icon, Notice, Tag } from "../components/controls";
import { usePage } from "../components/paging";
import { send } from "../host";
import { WhenStopped } from "./Changes";

const FILES_SHOWN = 8;
/** What needs a person comes first. */
const ORDER: WorktreeStatus[] = ["conflicted", "changed", "committed", "merged", "discarded", "unchanged"];
const LOOKS: Record<WorktreeStatus, { name: string; tone?: string }> = {
  conflicted: { name: "warning", tone: "warning" },
  changed: { name: "git-branch" },
  committed: { name: "git-commit", tone: "completed" },
  merged: { name: "git-merge", tone: "completed" },
  discarded: { name: "trash" },
  unchanged: { name: "circle-outline" },
};

export function Worktrees({ state }: { state: RunState }) {
  const running = state.status === "running";
  const rank = (tree: WorktreeState) => (running ? 0 : ORDER.indexOf(statusOf(tree)));
  const { shown, pager } = usePage(
    Object.values(state.worktrees).sort((a, b) => rank(a) - rank(b)),
    50,
  );
  return (
    <div class="scroll">
      {state.foldersLeftOut.length > 0 && (
        <Notice kind="warning">{leftOutWords(state.foldersLeftOut)}</Notice>
      )}
      {!running &&
        cutOffMergeWords(state).map((words) => (
          <Notice key={words} kind="warning">
            {words}
          </Notice>
        ))}
      <ul class="worktrees">
        {shown.map((tree) => (
          <Row key={tree.name} tree={tree} running={running} />
        ))}
      </ul>
      {pager}
    </div>
  );
}

function Row({ tree, running }: { tree: WorktreeState; running: boolean }) {
  const { name } = tree;
  const [status, changes] = [statusOf(tree), shownChanges(tree)];
  const review = (path?: string) => () => send({ type: "worktree", action: "review", name, path });
  const isLeft = status === "changed" || status === "conflicted";
  return (
    <li class="worktree" aria-label={name}>
      <div class="worktree-head">
        <Icon {...LOOKS[status]} />
        <strong>{name}</strong>
        <Tag tone={status === "conflicted" ? "warning" : undefined}>{worktreeWords(status)}</Tag>
        {tree.branches?.map((branch) => (
          <code key={branch}>{branch}</code>
        ))}
        {isLeft && (
          <span class="actions">
            <WhenStopped
              running={running}
              icon="git-merge"
              onClick={() => send({ type: "worktree", action: "merge", name })}
            >
              {t("Merge")}
            </WhenStopped>
            <WhenStopped
              running={running}
              icon="trash"
              onClick={() => send({ type: "worktree", action: "discard", name })}
            >
              {t("Discard")}
            </WhenStopped>
          </span>
        )}
      </div>
      <ul class="worktree-files">
        {changes.slice(0, FILES_SHOWN).map(({ path, before, after }) => {
          const how = !before ? "added" : !after ? "removed" : "modified";
          const conflicts = tree.conflicts.some((conflict) => (conflict.aside ?? conflict.path) === path);
          return (
            <li key={path}>
              <Button look="link" onClick={review(path)}>
                {path}
              </Button>{" "}
              <span class="muted">{conflicts ? t("in conflict") : changeWord(how)}</span>
            </li>
          );
        })}
        {changes.length > 1 && (
          <li>
            <Button look="link" onClick={review()}>
              {t("Review all {0}", plural(changes.length, "file"))}
            </Button>
          </li>
        )}
      </ul>
    </li>
  );
}
