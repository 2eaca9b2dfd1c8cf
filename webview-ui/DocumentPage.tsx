import { t } from "@vscode/l10n";
import { Button } from "./components/controls";
import { HostProblem } from "./components/HostProblem";
import { MarkdownPage } from "./components/Markdown";
import { send, useLatestMessage } from "./host";

/** A Markdown artifact, in a tab of its own. */
export function DocumentPage() {
  const shown = useLatestMessage("document");
  return (
    <main class="page">
      <HostProblem />
      {shown && (
        <div class="scroll reading" role="group" aria-label={shown.name} tabIndex={0}>
          <div class="row">
            <span class="muted grow ellipsis">{shown.name}</span>
            <Button icon="save-as" onClick={() => send({ type: "saveDocument" })}>
              {t("Save as…")}
            </Button>
          </div>
          <MarkdownPage text={shown.text} whole />
        </div>
      )}
    </main>
  );
}
