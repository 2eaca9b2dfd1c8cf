import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { canAmend } from "../../protocol/state/selectors";
import { LANGUAGE_ID } from "../../protocol/script";
import type { RunSettings } from "../../protocol/settings";
import type { RunDirectory } from "../runs/runDirectory";
import { AMENDABLE } from "../runs/runFilters";
import { scriptAsItRan, scriptFileOf } from "../runs/runScript";
import type { LocatedRun } from "../services";
import type { ConfirmRequest } from "./scripts";
import { pickRun } from "./targets";

/** What is left out carries over from the run. */
export interface Amendment {
  uri?: vscode.Uri;
  name?: string;
  settings?: Partial<RunSettings>;
}

/** The latest run of the script that a menu named or that is being edited, or else the user's choice. */
export async function runToAmend(
  directory: RunDirectory,
  named: vscode.Uri | undefined,
): Promise<LocatedRun | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  const uri = named ?? (active?.languageId === LANGUAGE_ID ? active.uri : undefined);
  const latest =
    uri &&
    directory.all.find((run) => AMENDABLE.fits(run.summary) && scriptFileOf(run)?.fsPath === uri.fsPath);
  if (latest) return directory.find(latest.summary.runId);
  if (named) throw new Refusal(t("This script has no run to amend yet. Run it first."));
  return pickRun(directory, AMENDABLE);
}

/** The same script and args, with nothing reused. */
export async function fromScratch(run: LocatedRun, state: RunState): Promise<ConfirmRequest> {
  const { name, rehearsal } = run.summary;
  return {
    uri: await scriptAsItRan(run, state),
    folder: run.folder,
    name,
    args: state.origin?.args,
    rehearsal,
  };
}

/** By default the same script. A rehearsal's answers are never reused, so it just starts over. */
export async function amendmentOf(
  run: LocatedRun,
  state: RunState,
  { uri, name, settings }: Amendment = {},
): Promise<ConfirmRequest> {
  const same = await fromScratch(run, state);
  return {
    ...same,
    uri: uri ?? same.uri,
    name: name ?? same.name,
    settings,
    amends: canAmend(run.summary) ? state.runId : undefined,
  };
}
