import { t } from "@vscode/l10n";
import { Button, Notice } from "../components/controls";
import type { UnseenChange } from "./changes";
import { ScriptDiff } from "./ScriptDiff";

export function ChangedNotice({ fileName, change }: { fileName: string; change: UnseenChange }) {
  return (
    <div class="changed" role="group" aria-label={t("Changes to the script")}>
      <Notice
        kind="warning"
        actions={
          <Button look="primary" disabled={!change.isSettled} onClick={change.accept}>
            {t("Accept changes")}
          </Button>
        }
      >
        {t("{0} changed after this panel opened. Read the changes before you approve it.", fileName)}
      </Notice>
      <ScriptDiff before={change.before} after={change.after} />
    </div>
  );
}

export function UnchangedNotice({ live, onFromScratch }: { live: boolean; onFromScratch: () => void }) {
  return (
    <Notice kind="info" actions={!live && <Button onClick={onFromScratch}>{t("Start from scratch")}</Button>}>
      {live
        ? t(
            "Nothing has changed and nothing failed, so the run can carry on. Its budget and asks at once can be changed in place.",
          )
        : t("Nothing has changed and nothing failed, so every answer would be reused.")}
    </Notice>
  );
}
