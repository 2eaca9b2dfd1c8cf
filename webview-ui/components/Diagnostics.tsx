import { t } from "@vscode/l10n";
import type { ShownScript } from "../../extension/protocol/panels/messages";
import { plural } from "../../extension/wording/words";
import { send } from "../host";
import { Button, Notice } from "./controls";

const SHOWN = 3;

export function Diagnostics({ script, consequence }: { script: ShownScript; consequence: string }) {
  const errors = script.check.diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return null;
  return (
    <Notice kind="error">
      <strong>
        {t("The script has {0}.", plural(errors.length, "error"))} {consequence}
      </strong>
      {errors.slice(0, SHOWN).map((error) => (
        <div class="clamp">
          <Button look="link" onClick={() => send({ type: "reveal", range: error })}>
            {script.fileName}:{error.line}:{error.column}
          </Button>{" "}
          {error.message}
        </div>
      ))}
    </Notice>
  );
}
