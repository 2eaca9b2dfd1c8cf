import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Question } from "../../protocol/agentEvents";
import type { RunState } from "../../protocol/state/runState";
import { summarise } from "../../protocol/state/summary";
import { command, notify } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import { runFileUri } from "../runs/runFiles";
import { runTitle, askerOf } from "../../wording/runs";
import { suggestionRows, wrapped } from "./questionRows";

interface Option extends vscode.QuickPickItem {
  action?: "sendTyped" | "read" | { suggestion: string };
}

const CONTEXT_ROWS = 8;

/** A label would take the end of the row below it. */
const SEPARATOR: Option = { label: "", kind: vscode.QuickPickItemKind.Separator };
const shown = (text: string) => withoutIcons(oneLine(text));

/**
 * The editor reports a choice by its position, so no row may move while the user types. The first row
 * sends nothing until there is text, so an Enter that was meant for something else does no harm.
 */
function optionsFor({ context, suggestions = [] }: Question, typed: string): Option[] {
  const option = (label: string, icon: string, action: Option["action"]): Option => ({
    label: shown(label),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
    action,
  });
  return [
    option(typed || t("Your own answer…"), "edit", "sendTyped"),
    SEPARATOR,
    ...suggestionRows(suggestions).map(({ label, detail }, at) => ({
      ...option(label, "lightbulb", { suggestion: suggestions[at]! }),
      detail: detail && shown(detail),
    })),
    SEPARATOR,
    ...wrapped(context ?? "", CONTEXT_ROWS).map((row, at) =>
      option(row, at === 0 ? "info" : "blank", "read"),
    ),
    option(t("Read in full"), "book", "read"),
  ];
}

/** Resolves to nothing if the user leaves it for later, or `closed` fires. */
export function pickAnswer(
  state: RunState,
  question: Question,
  closed: vscode.CancellationToken,
): Promise<string | undefined> {
  const who = askerOf(state, question.nodeId);
  const pick = vscode.window.createQuickPick<Option>();
  pick.title = t("{0} · {1} asks: {2}", runTitle(summarise(state)), who, oneLine(question.question, 400));
  pick.placeholder = t("Type your answer, or press Escape to answer later");
  pick.ignoreFocusOut = true;
  const offer = (value: string) => (pick.items = optionsFor(question, value.trim()));
  offer("");
  return new Promise((resolve) => {
    const closing = closed.onCancellationRequested(() => pick.hide());
    pick.onDidChangeValue(offer);
    pick.onDidAccept(() => {
      const action = pick.selectedItems[0]?.action;
      const answer = typeof action === "object" ? action.suggestion : pick.value.trim();
      if (action === "read") {
        const uri = runFileUri(state.runId, "Workflow question", {
          kind: "question",
          id: question.questionId,
        });
        // The quick-pick would cover the first lines.
        pick.hide();
        void vscode.window.showTextDocument(uri);
        notify("Information", t("{0} is waiting for your answer.", who), {
          [t("Answer")]: command("dwf.answer", state.runId, question.questionId),
        });
      } else if (answer) {
        resolve(answer);
        pick.hide();
      }
    });
    pick.onDidHide(() => {
      resolve(undefined);
      closing.dispose();
      pick.dispose();
    });
    pick.show();
  });
}
