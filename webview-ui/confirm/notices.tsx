import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import type { ShownScript } from "../../extension/protocol/panels/messages";
import { Button, IconButton, Notice } from "../components/controls";
import { send } from "../host";

export function ChangedNotice({ script: { revision, fileName } }: { script: ShownScript }) {
  const [seen, setSeen] = useState(revision);
  if (revision === seen) return null;
  return (
    <Notice
      kind="warning"
      actions={<IconButton icon="close" label={t("Dismiss")} onClick={() => setSeen(revision)} />}
    >
      {t("{0} changed. This panel now shows the new version, and that is what will run.", fileName)}
    </Notice>
  );
}

export function UnchangedNotice({ live }: { live: boolean }) {
  const action = !live && (
    <Button onClick={() => send({ type: "runAction", action: "runFromScratch" })}>
      {t("Run from scratch")}
    </Button>
  );
  return (
    <Notice kind="info" actions={action}>
      {live
        ? t(
            "Nothing has changed and nothing failed, so the run can carry on. Its budget and asks at once can be changed in place.",
          )
        : t("Nothing has changed and nothing failed, so every answer would be reused.")}
    </Notice>
  );
}
