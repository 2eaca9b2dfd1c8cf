import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { PermissionDecision, PermissionRequest } from "../../protocol/agentEvents";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { summarise } from "../../protocol/state/summary";
import type { Runs } from "../../runs/api";
import { command, notify } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { revealed, withoutLinks } from "../ui/plainText";
import { runFileUri } from "../runs/runFiles";
import { runTitle, askerOf, wantWords } from "../../wording/runs";

const DECISIONS: Record<string, PermissionDecision> = {
  [t("Allow Once")]: "once",
  [t("Allow for This Run")]: "run",
  [t("Deny")]: "deny",
};

/** What "Allow for This Run" grants. */
function scopeWords({ action, subject, verb, covers }: PermissionRequest): string {
  const shown = oneLine(revealed(covers ?? subject));
  if (action === "command")
    return covers ? t("run {0} with any arguments", shown) : t("run exactly this line");
  const target = covers ? t("the files directly in {0}", shown) : shown;
  return verb === "write" ? t("write {0}", target) : t("read {0}", target);
}

/** A notification, not a dialog: one that took the focus could be accepted by a stray Enter. */
export function announcePermission(runs: Runs, state: RunState, request: PermissionRequest): void {
  const { requestId, subject, nodeId } = request;
  const permit = (decision: PermissionDecision) => () => {
    // The notification stays after the request has been answered elsewhere.
    if (!state.permissionRequests.some((open) => open.requestId === requestId))
      throw new Refusal(t("That is no longer waiting for an answer."));
    return runs.control(state.runId, { kind: "permit", requestId, decision });
  };
  const shown = oneLine(revealed(subject));
  notify(
    "Warning",
    `${askerOf(state, nodeId)} (${runTitle(summarise(state))}) ${wantWords(request)}: ${shown}`,
    {
      [t("Review…")]: command("dwf.answer", state.runId, requestId),
      // Only what is shown whole may be allowed from here.
      ...(shown === subject && { [t("Allow Once")]: permit("once") }),
      [t("Deny")]: permit("deny"),
    },
  );
}

export async function askPermission(
  state: RunState,
  request: PermissionRequest,
): Promise<PermissionDecision | undefined> {
  const { requestId, nodeId, subject } = request;
  const title = `${askerOf(state, nodeId)} (${runTitle(summarise(state))}) ${wantWords(request)}.`;
  const covers = t('"Allow for This Run" gives every subagent permission to {0}.', scopeWords(request));
  const choices = Object.keys(DECISIONS);
  const fitsDialog = subject.length <= 600 && subject.split("\n").length <= 10;
  // A native dialog does not scroll, so a long command is read in an editor.
  if (!fitsDialog)
    await vscode.window.showTextDocument(
      runFileUri(state.runId, "Workflow permission", { kind: "permission", id: requestId }),
    );
  const chosen = await (fitsDialog
    ? vscode.window.showWarningMessage(
        title,
        { modal: true, detail: `${revealed(subject)}\n\n${covers}` },
        ...choices,
      )
    : vscode.window.showWarningMessage(
        withoutLinks(t("{0} It is open in the editor. {1}", title, covers)),
        // As with any notification, the first button must not allow.
        ...choices.toReversed(),
      ));
  return chosen === undefined ? undefined : DECISIONS[chosen];
}
