import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { canAmend, canAskAgain } from "../../protocol/state/selectors";
import { LANGUAGE_ID } from "../../protocol/script";
import type { RunDirectory } from "../runs/runDirectory";
import type { RunFilter } from "../runs/runFilters";
import { scriptAsItRan, scriptFileOf } from "../runs/runScript";
import type { LocatedRun } from "../services";
import type { ConfirmRequest } from "../panels";
import { command, confirm, GuidedRefusal, notify } from "../ui/notify";
import { pickRun } from "./targets";
import type { StepId } from "../../protocol/events";
import { stepTitle } from "../../wording/runs";
import { formatBytes, plural } from "../../wording/words";
import { oneLine } from "../../wording/text";

/** What is left out carries over from the run. */
export type Amendment = Partial<Pick<ConfirmRequest, "uri" | "name" | "settings" | "fresh" | "askAgain">>;

/** The latest run of the script that a menu named or that is being edited, or else the user's choice. */
export async function runToRepeat(
  directory: RunDirectory,
  filter: RunFilter,
  named: vscode.Uri | undefined,
): Promise<LocatedRun | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  const uri = named ?? (active?.languageId === LANGUAGE_ID ? active.uri : undefined);
  const isOfScript = (run: LocatedRun) =>
    canAmend(run.summary) && filter.fits(run.summary) && scriptFileOf(run)?.fsPath === uri?.fsPath;
  const latest = uri && directory.all.find(isOfScript);
  if (latest) return directory.find(latest.summary.runId);
  if (!named) return pickRun(directory, filter);
  throw new GuidedRefusal(t("This script has not run yet."), {
    [t("Run Workflow")]: command("dwf.run", named),
  });
}

/**
 * By default the script's file as it is now, or the run's own copy if there is no file. A rehearsal's answers
 * are never reused, so it just starts over.
 */
export async function amendmentOf(
  run: LocatedRun,
  state: RunState,
  { uri, name, ...terms }: Amendment = {},
): Promise<ConfirmRequest> {
  const { folder, summary } = run;
  return {
    ...terms,
    uri: uri ?? scriptFileOf(run) ?? (await scriptAsItRan(run, state)),
    folder,
    name: name ?? summary.name,
    args: state.origin?.args,
    rehearsal: summary.rehearsal,
    amends: canAmend(summary) ? state.runId : undefined,
    replaces: state.runId,
  };
}

/** From the palette, the user picks the ask. */
export async function askAgain(
  run: LocatedRun,
  state: RunState,
  nodeId?: StepId,
): Promise<ConfirmRequest | undefined> {
  const items = Object.values(state.steps)
    .filter((step) => canAskAgain(state, step))
    .map((step) => ({ label: oneLine(stepTitle(step, state)), description: step.nodeId }));
  if (!nodeId && items.length === 0)
    throw new Refusal(t("This run has no answer that could be asked for again."));
  const chosen = nodeId ?? (await vscode.window.showQuickPick(items, { title: t("Ask Again") }))?.description;
  return chosen === undefined ? undefined : amendmentOf(run, state, { askAgain: [chosen] });
}

export async function clearCache(): Promise<void> {
  const cache = (await import("../../runs/store/cachedEntries")).cacheIn();
  const { entries, bytes } = await cache.size();
  const held = t("The cache holds {0}, in {1}.", plural(entries, "answer"), formatBytes(bytes));
  if (entries === 0) return notify("Information", t("The cache is empty."));
  const detail = t("{0} Later runs will pay for them again. Stored runs are not affected.", held);
  if (await confirm(t("Clear the cache of answers?"), detail, t("Clear Cache"))) await cache.shrinkTo(0);
}
