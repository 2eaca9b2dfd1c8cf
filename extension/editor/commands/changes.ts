import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { stateOf } from "../../app/folders";
import { redo, undo } from "../../app/undo";
import { sha256 } from "../../base/hash";
import { Refusal } from "../../protocol/errors";
import { netCommandChanges } from "../../protocol/state/commandChanges";
import type { RunState } from "../../protocol/state/runState";
import { netChanges, pathsToUndo, type UndoScope } from "../../protocol/state/selectors";
import type { UndoOptions } from "../../runs/api";
import { runTitle } from "../../wording/runs";
import { plural } from "../../wording/words";
import { type RunContent, runFileUri } from "../runs/runFiles";
import type { LocatedRun } from "../services";
import { command, GuidedRefusal, notify } from "../ui/notify";
import { someOf } from "../ui/words";
import { showDiffs } from "./showing";

interface Comparison {
  path: string;
  before?: RunContent;
  after?: RunContent;
  afterHash: string | null;
}

function editsOf(state: RunState, only?: string[]): Comparison[] {
  const stored = (hash: string | null) => (hash ? ({ kind: "blob", hash } as const) : undefined);
  return netChanges(state, only).map(({ path, before, after }) => ({
    path,
    before: stored(before),
    after: stored(after),
    afterHash: after,
  }));
}

function commandChangesOf(state: RunState, only?: string[]): Comparison[] {
  const stored = (version: string | null) =>
    version ? ({ kind: "checkpoint", version } as const) : undefined;
  const named = only && new Set(only);
  return netCommandChanges(state)
    .filter(({ path }) => named?.has(path) ?? true)
    .map(({ path, before, after, afterHash }) => ({
      path,
      before: stored(before),
      after: stored(after),
      afterHash,
    }));
}

/** The right side is the real file, and so editable, for as long as it is what the run left. */
async function sidesOf(
  { folder, summary }: LocatedRun,
  { path: name, before, after, afterHash }: Comparison,
) {
  const file = vscode.Uri.file(path.resolve(folder.uri.fsPath, name));
  const uriOf = (content?: RunContent) => content && runFileUri(summary.runId, file.path, content);
  const onDisk = await fs.readFile(file.fsPath).then(sha256, () => undefined);
  return [file, uriOf(before), onDisk === afterHash ? file : uriOf(after)] as const;
}

/** The subagents' edits; or, if asked for or if there are none, what changed while commands ran. */
export async function reviewChanges(run: LocatedRun, state: RunState, { paths, commands }: UndoScope = {}) {
  const edits = commands ? [] : editsOf(state, paths);
  const sides = [];
  for (const change of edits.length > 0 ? edits : commandChangesOf(state, paths))
    sides.push(await sidesOf(run, change));
  if (!sides[0]) throw new Refusal(t("This run has left no changes."));
  const title = runTitle(run.summary);
  if (edits.length > 0)
    await showDiffs(state.runId, sides, t("Changes by {0}", title), (file) =>
      t("{0} (changes by {1})", file, title),
    );
  else
    await showDiffs(state.runId, sides, t("Changes during the commands of {0}", title), (file) =>
      t("{0} (changes during commands)", file),
    );
}

export async function undoChanges(run: LocatedRun, scope: UndoOptions): Promise<void> {
  const { runId } = run.summary;
  const result = await undo(run, runId, scope);
  if (!result && pathsToUndo(await stateOf(run), { ...scope, commands: true }).length > 0)
    throw new GuidedRefusal(
      t("Its subagents have no edits to undo, but files changed while its commands ran."),
      {
        [t("Restore…")]: command("dwf.undoCommands", runId, scope.paths),
      },
    );
  if (!result) throw new Refusal(t("This run has left no changes."));
  const { restored, kept } = result;
  const done = t("Restored {0}.", plural(restored.length, "file"));
  const takeBack = restored.length > 0 && { [t("Take Back Undo")]: command("dwf.redoRun", runId) };
  if (kept.length === 0) return notify("Information", done, { ...takeBack });
  const review = scope.commands ? "dwf.reviewCommandChanges" : "dwf.reviewChanges";
  notify("Warning", t("{0} Left alone, because of later edits: {1}.", done, someOf(kept, ", ")), {
    [t("Review Changes")]: command(review, runId, kept),
    ...(!scope.force && {
      [t("Restore Anyway…")]: () => undoChanges(run, { ...scope, paths: kept, force: true }),
    }),
    ...takeBack,
  });
}

export async function redoChanges(run: LocatedRun): Promise<void> {
  const result = await redo(run, run.summary.runId);
  if (!result) throw new Refusal(t("This run has no undo to take back."));
  const done = t("Took back the undo of {0}.", plural(result.restored.length, "file"));
  if (result.kept.length === 0) return notify("Information", done);
  notify("Warning", t("{0} Left alone, because of later edits: {1}.", done, someOf(result.kept, ", ")));
}
