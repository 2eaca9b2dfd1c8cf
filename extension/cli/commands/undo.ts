import path from "node:path";
import { redo as redoRun, undo as undoRun, withCutOffCommands } from "../../app/undo";
import { Refusal } from "../../protocol/errors";
import { netCommandChanges } from "../../protocol/state/commandChanges";
import { pathsOf, type RunState } from "../../protocol/state/runState";
import { shortId } from "../../protocol/state/selectors";
import type { UndoOptions, UndoResult } from "../../runs/api";
import { plural } from "../../wording/words";
import { findRun } from "../project";
import { startSqlite } from "../sqlite";
import { EXIT, labelled, print } from "../terminal";

type UndoFlags = UndoOptions & { yes?: boolean };

export async function undo(run: string, given: string[], flags: UndoFlags): Promise<number> {
  startSqlite();
  const { runId, ...project } = await findRun(run, { yes: flags.yes });
  const stateNow = async () => (await project.runs.load(runId)).state;
  const paths = given.length > 0 ? changedUnder(await withCutOffCommands(project, runId), given) : undefined;
  const result = await undoRun(project, runId, { ...flags, paths });
  const duringCommands = flags.commands ? 0 : netCommandChanges(await stateNow()).length;
  const id = shortId(runId);
  const next = [
    result?.kept.length && !flags.force && "--force replaces the later edits too",
    duringCommands &&
      `dwf undo ${id} --commands restores ${plural(duringCommands, "file")} that changed while commands ran`,
    result?.restored.length && `dwf redo ${id} takes this undo back`,
  ].filter((line) => typeof line === "string");
  if (!result)
    print(flags.commands ? "It has left nothing to undo." : "Its subagents have no edits to undo.");
  if (result || next.length > 0) print(labelled([...rowsOf(result), ["Next", next]]));
  return EXIT.ok;
}

export async function redo(run: string, flags: { yes?: boolean }): Promise<number> {
  startSqlite();
  const { runId, ...project } = await findRun(run, flags);
  const result = await redoRun(project, runId);
  print(result ? labelled(rowsOf(result)) : "It has no undo to take back.");
  return EXIT.ok;
}

function rowsOf({ restored, kept }: UndoResult = { restored: [], kept: [] }): [string, string[]][] {
  return [
    ["Restored", restored],
    ["Kept", kept.map((file) => `${file} (edited again since)`)],
  ];
}

/** The run's changed files that these files or folders name. */
function changedUnder({ changes, commandChanges }: RunState, given: string[]): string[] {
  const changed = pathsOf([...changes, ...commandChanges]);
  return given.flatMap((name) => {
    const start = path.join(path.resolve(name), path.sep);
    const found = changed.filter((file) => (path.resolve(file) + path.sep).startsWith(start));
    if (found.length === 0) throw new Refusal(`The run has left no change in ${name}.`);
    return found;
  });
}
