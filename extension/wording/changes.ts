import { t } from "@vscode/l10n";
import type { CheckpointObstacle } from "../protocol/checkpoints";
import type { NetCommandChange } from "../protocol/state/commandChanges";
import { oneLine } from "./text";

const FILES_NAMED = 3;

export function vanishedWords(files: NetCommandChange[]): string {
  const named = files
    .slice(0, FILES_NAMED)
    .map(({ path }) => oneLine(path))
    .join(t(", "));
  const which = files.length > FILES_NAMED ? t("{0} and {1} more", named, files.length - FILES_NAMED) : named;
  const commands = new Set(files.map(({ command }) => command));
  return commands.size === 1
    ? t(
        'Uncommitted work in {0} vanished while "{1}" ran. It can be restored.',
        which,
        oneLine([...commands][0]!, 80),
      )
    : t("Uncommitted work in {0} vanished while commands ran. It can be restored.", which);
}

export function noCheckpointsWords(why: CheckpointObstacle): string {
  return why === "noGit"
    ? t("Git is not installed, so what commands change cannot be undone.")
    : t("This folder has too many files for checkpoints, so what commands change cannot be undone.");
}

export const uncheckpointedWords = () =>
  t("Some commands ran with no checkpoint, so what they changed cannot be shown or undone.");
