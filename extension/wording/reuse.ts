import { t } from "@vscode/l10n";
import type { NewPermission, Reason } from "../protocol/reuse";

export const UNCHANGED_REFUSAL =
  "Nothing has changed and nothing failed (script_unchanged). To pay for new answers, start a new run.";

export function reasonWords(reason: Reason): string {
  switch (reason.kind) {
    case "fileChanged":
      return t("{0} changed", reason.path);
    case "resultChanged":
      return t("the result of {0} changed", reason.call);
    case "editMissing":
      return t("its edit to {0} is no longer in place", reason.path);
    case "editsUndone":
      return t("its edits were undone");
    case "unreadable":
      return t("what it saw can no longer be read");
    case "workspaceUnknown":
      return t("the state of the workspace is not known, as it is outside git or a tool was cut off");
    case "commitChanged":
      return t("the commit or the index changed");
    case "cutOff":
      return t("it was cut off");
    case "failed":
      return t("it failed");
    case "unnamed":
      return t("unnamed subagent");
    case "typeChanged":
      return t("its result type changed");
    case "optionsChanged":
      return t("its options changed");
    case "instructionsChanged":
      return t("instructions changed");
    case "nameChanged":
      return t("its subagent's name changed");
    case "personaChanged":
      return t("persona changed");
    case "permissionsChanged":
      return t("permissions changed");
    case "followsCommand":
      return t("a command before it is new or runs again");
    case "followsRerun":
      return t("an earlier ask of this subagent runs again");
    case "drawsOnRerun":
      return t("it draws on a step that runs again");
    case "sawEditsOfRerun":
      return t("it saw the edits of a step that runs again");
    case "argsChanged":
      return t("the args changed");
  }
}

export function permissionWords(permission: NewPermission): string {
  switch (permission.kind) {
    case "edit":
      return t("Subagents may edit files");
    case "command":
      return t("Subagents may run {0}", permission.name);
    case "tool":
      return t("Subagents may use the tool {0}", permission.name);
  }
}
