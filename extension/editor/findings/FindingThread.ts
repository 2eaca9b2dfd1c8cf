import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Anchor, type Edit, findAgain, lineAfter } from "../../app/findings";
import type { Finding } from "../../protocol/findings";
import { detailWords, placeWords } from "../../wording/findings";
import { inlineText, proseText } from "../../wording/markdownText";
import { runTitle } from "../../wording/runs";
import type { LocatedRun } from "../services";

function bodyOf(finding: Finding): vscode.MarkdownString {
  const details = detailWords(finding).map(
    ([label, text]) => `**${inlineText(label) || "–"}**: ${proseText(text)}`,
  );
  const blocks = [proseText(finding.headline), ...details].filter(Boolean);
  return new vscode.MarkdownString(blocks.join("\n\n") || inlineText(placeWords(finding.place)));
}

/** One finding as a comment on its line. */
export class FindingThread {
  readonly view: vscode.CommentThread;

  constructor(
    controller: vscode.CommentController,
    readonly run: LocatedRun,
    readonly finding: Finding,
    /** The same for the same finding in a later run. */
    readonly key: string,
    readonly uri: vscode.Uri,
    /** Its line is kept up to date. */
    readonly anchor: Anchor,
    iconPath: vscode.Uri,
  ) {
    const comment: vscode.Comment = {
      author: { name: runTitle(run.summary), iconPath },
      body: bodyOf(finding),
      mode: vscode.CommentMode.Preview,
      timestamp: new Date(run.summary.updatedAt),
    };
    this.view = controller.createCommentThread(uri, this.range, [comment]);
    this.view.canReply = false;
    this.view.state = vscode.CommentThreadState.Unresolved;
  }

  get range(): vscode.Range {
    return new vscode.Range(this.anchor.line, 0, this.anchor.line, 0);
  }

  /** `lines` is the file after the edits. With none, it may have changed in any way. */
  follow(lines: string[], edits: readonly Edit[] = []): void {
    const { anchor, view, finding } = this;
    anchor.line = Math.min(lineAfter(anchor.line, edits), lines.length - 1);
    const found = findAgain(lines, anchor);
    anchor.line = found ?? anchor.line;
    if (view.range?.start.line !== anchor.line) view.range = this.range;
    const facts = [...finding.tags, ...(found === undefined ? [t("its line has changed since")] : [])];
    view.label = facts.join(" · ") || t("Finding");
  }
}
