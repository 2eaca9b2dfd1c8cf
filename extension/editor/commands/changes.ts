import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import type { FileChange } from "../../protocol/world";
import { plural } from "../../wording/words";
import { sha256 } from "../../base/hash";
import { command, confirm, notify } from "../ui/notify";
import { runFileUri } from "../runs/runFiles";
import type { LocatedRun } from "../services";
import { runTitle, someOf } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { resultColumn } from "./column";

const NO_CHANGES = t("This run's subagents have left no edits. What commands did is not recorded.");

/** For each file, from before the first edit to after the last. What an earlier run left counts only if named. */
export function netChanges(state: RunState, only?: string[]): FileChange[] {
  const named = only && new Set(only);
  const changes = state.changes.filter((change) => named?.has(change.path) ?? !change.leftOver);
  const byPath = new Map<string, FileChange>();
  for (const change of changes)
    byPath.set(change.path, { ...(byPath.get(change.path) ?? change), after: change.after });
  return [...byPath.values()]
    .filter(({ before, after }) => before !== after)
    .sort((a, b) => a.path.localeCompare(b.path));
}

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

export async function undoChanges(
  { runs, summary }: LocatedRun,
  state: RunState,
  only?: string[],
): Promise<void> {
  requireTrust();
  if (summary.status === "running") throw new Refusal(t("Stop the run before undoing its changes."));
  const paths = netChanges(state, only).map((change) => change.path);
  if (paths.length === 0) throw new Refusal(NO_CHANGES);
  const question = t(
    "Undo the changes that {0} made to {1}?",
    runTitle(summary),
    plural(paths.length, "file"),
  );
  const detail = t(
    "{0}\n\nA file that was edited again afterwards is left alone. The effects of commands are not undone.",
    someOf(paths, "\n"),
  );
  if (!(await confirm(question, detail, t("Undo Changes")))) return;
  const { restored, kept } = await runs.undo(summary.runId, paths);
  const done = t("Restored {0}.", plural(restored.length, "file"));
  if (kept.length === 0) return notify("Information", done);
  notify("Warning", t("{0} Left alone, because of later edits: {1}.", done, someOf(kept, ", ")), {
    [t("Review Changes")]: command("dwf.reviewChanges", summary.runId, kept),
  });
}
