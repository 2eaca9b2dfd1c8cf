import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import type { FileChange } from "../../protocol/world";
import { plural } from "../../wording/words";
import { sha256 } from "../../base/hash";
import { command, notify } from "../ui/notify";
import { runFileUri } from "../runs/runFiles";
import type { LocatedRun } from "../services";
import { runTitle } from "../../wording/runs";
import { someOf } from "../ui/words";
import { undo } from "../../app/undo";
import { netChanges } from "../../protocol/state/selectors";
import { resultColumn } from "./column";

const NO_CHANGES = t("This run's subagents have left no edits. What commands did is not recorded.");

/** The right side is the real file, and so editable, for as long as it is what the run left. */
async function sidesOf(
  { folder, summary }: LocatedRun,
  change: FileChange,
): Promise<[vscode.Uri, vscode.Uri | undefined, vscode.Uri | undefined]> {
  const file = vscode.Uri.file(path.resolve(folder.uri.fsPath, change.path));
  const stored = (hash: string | null) =>
    hash ? runFileUri(summary.runId, file.path, { kind: "blob", hash }) : undefined;
  const onDisk = await fs.readFile(file.fsPath).then(sha256, () => undefined);
  return [file, stored(change.before), onDisk === change.after ? file : stored(change.after)];
}

export async function reviewChanges(run: LocatedRun, state: RunState, only?: string[]): Promise<void> {
  const changes = netChanges(state, only);
  const sides = [];
  for (const change of changes) sides.push(await sidesOf(run, change));
  if (!sides[0]) throw new Refusal(NO_CHANGES);
  const title = runTitle(run.summary);
  if (sides.length > 1)
    return vscode.commands.executeCommand("vscode.changes", t("Changes by {0}", title), sides);
  const [file, before, after] = sides[0];
  const nothing = runFileUri(state.runId, file.path, { kind: "nothing" });
  await vscode.commands.executeCommand(
    "vscode.diff",
    before ?? nothing,
    after ?? nothing,
    t("{0} (changes by {1})", path.basename(file.fsPath), title),
    resultColumn(),
  );
}

export async function undoChanges(run: LocatedRun, paths?: string[]): Promise<void> {
  const { summary } = run;
  const result = await undo(run, summary.runId, { paths });
  if (!result) throw new Refusal(NO_CHANGES);
  const { restored, kept } = result;
  const done = t("Restored {0}.", plural(restored.length, "file"));
  if (kept.length === 0) return notify("Information", done);
  notify("Warning", t("{0} Left alone, because of later edits: {1}.", done, someOf(kept, ", ")), {
    [t("Review Changes")]: command("dwf.reviewChanges", summary.runId, kept),
  });
}
