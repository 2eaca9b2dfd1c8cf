import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import { useMessage } from "../host";
import { IconButton, Notice } from "./controls";

/** Why the host could not do what the panel last asked. */
export function HostProblem() {
  const [problem, setProblem] = useState<string>();
  useMessage("problem", ({ message }) => setProblem(message));
  if (problem === undefined) return null;
  return (
    <div class="notices">
      <Notice
        kind="error"
        actions={<IconButton icon="close" label={t("Dismiss")} onClick={() => setProblem(undefined)} />}
      >
        {problem}
      </Notice>
    </div>
  );
}
