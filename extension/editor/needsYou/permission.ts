import * as vscode from "vscode";
import type { PermissionDecision, PermissionRequest } from "../../protocol/agentEvents";
import type { RunState } from "../../protocol/runState";
import { summarise } from "../../protocol/summary";
import type { Runs } from "../../runs/api";
import { command, notify } from "../notify";
import { oneLine } from "../plainText";
import { runTitle, subagentOf, WANTS } from "../words";

const DECISIONS: Record<string, PermissionDecision> = {
  "Allow Once": "once",
  "Allow for This Run": "run",
  Deny: "deny",
};

/** A notification, not a dialog: one that took the focus could be accepted by a stray Enter. */
export function announcePermission(runs: Runs, state: RunState, request: PermissionRequest): void {
  const { requestId, subject, action, nodeId } = request;
  const permit = (decision: PermissionDecision) => () =>
    runs.control(state.runId, { kind: "permit", requestId, decision });
  const shown = oneLine(subject);
  notify(
    "Warning",
    `${subagentOf(state, nodeId)} (${runTitle(summarise(state))}) ${WANTS[action]}: ${shown}`,
    {
      // Only what is shown whole may be allowed from here.
      ...(shown === subject && { "Allow Once": permit("once") }),
      "Review…": command("dwf.answer", state.runId, requestId),
      Deny: permit("deny"),
    },
  );
}

export async function askPermission(
  state: RunState,
  { nodeId, action, subject, scope }: PermissionRequest,
): Promise<PermissionDecision | undefined> {
  const chosen = await vscode.window.showWarningMessage(
    `${subagentOf(state, nodeId)} (${runTitle(summarise(state))}) ${WANTS[action]}.`,
    {
      modal: true,
      detail: `${subject}\n\n"Allow for This Run" gives every subagent permission to ${scope}.`,
    },
    ...Object.keys(DECISIONS),
  );
  return chosen === undefined ? undefined : DECISIONS[chosen];
}
