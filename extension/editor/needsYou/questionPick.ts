import * as vscode from "vscode";
import type { Question } from "../../protocol/agentEvents";
import type { RunState } from "../../protocol/runState";
import { summarise } from "../../protocol/summary";
import { oneLine, withoutIcons } from "../plainText";
import { runFileUri } from "../runFiles";
import { runTitle, subagentOf } from "../words";

interface Option extends vscode.QuickPickItem {
  /** Absent on the row that opens the whole question. */
  answer?: string;
}

const separator = (label: string): Option => ({ label, kind: vscode.QuickPickItemKind.Separator });
const shown = (text: string) => withoutIcons(oneLine(text));

function optionsFor({ context, suggestions = [] }: Question, typed: string): Option[] {
  const option = (answer: string, icon: string): Option => ({
    label: shown(answer),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
    answer,
  });
  return [
    ...(typed ? [separator("your answer"), option(typed, "send")] : []),
    separator("suggested"),
    ...suggestions.filter((answer) => answer !== typed).map((answer) => option(answer, "lightbulb")),
    separator(context ? "context" : ""),
    {
      label: "Read in full",
      detail: context && shown(context),
      iconPath: new vscode.ThemeIcon("book"),
      alwaysShow: true,
    },
  ];
}

/** Resolves to nothing if the user leaves it for later, or `closed` fires. */
export function pickAnswer(
  state: RunState,
  question: Question,
  closed: vscode.CancellationToken,
): Promise<string | undefined> {
  const who = subagentOf(state, question.nodeId);
  const pick = vscode.window.createQuickPick<Option>();
  pick.title = `${who} asks: ${oneLine(question.question, 400)}`;
  pick.placeholder = `Type an answer for ${runTitle(summarise(state))}, or press Escape to answer later`;
  pick.ignoreFocusOut = true;
  const offer = (value: string) => {
    const typed = value.trim();
    pick.items = optionsFor(question, typed);
    // With no row active, an Enter meant for something else sends nothing.
    pick.activeItems = pick.items.filter(({ answer }) => answer === typed);
  };
  offer("");
  return new Promise((resolve) => {
    const closing = closed.onCancellationRequested(() => pick.hide());
    pick.onDidChangeValue(offer);
    pick.onDidAccept(() => {
      const [chosen] = pick.selectedItems;
      const answer = chosen ? chosen.answer : pick.value.trim();
      if (answer) {
        resolve(answer);
        pick.hide();
      } else if (chosen) {
        const uri = runFileUri(state.runId, "Question.txt", {
          kind: "question",
          questionId: question.questionId,
        });
        void vscode.window.showTextDocument(uri, { preserveFocus: true });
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
