import { t } from "@vscode/l10n";
import { Button, Icon } from "../components/controls";
import { usePage } from "../components/paging";
import { send } from "../host";
import type { NetChange } from "../../extension/protocol/state/selectors";

const CHANGE_WORDS = { added: t("added"), removed: t("removed"), modified: t("modified") };

export function Changes({ files, running }: { files: NetChange[]; running: boolean }) {
  const { shown, pager } = usePage(files, 100);
  return (
    <div class="scroll">
      <div class="actions">
        <Button icon="diff-multiple" onClick={() => send({ type: "reviewChanges" })}>
          {t("Review all")}
        </Button>
        <Button
          icon="discard"
          disabled={running}
          title={running ? t("Stop the run first") : undefined}
          onClick={() => send({ type: "undo" })}
        >
          {t("Undo all")}
        </Button>
      </div>
      <ul class="rows">
        {shown.map(({ path, how }) => (
          <li key={path} class="row">
            <Icon name={`diff-${how}`} />
            <span>
              <Button look="link" onClick={() => send({ type: "reviewChanges", path })}>
                {path}
              </Button>{" "}
              <span class="muted">{CHANGE_WORDS[how]}</span>
            </span>
          </li>
        ))}
      </ul>
      {pager}
    </div>
  );
}
