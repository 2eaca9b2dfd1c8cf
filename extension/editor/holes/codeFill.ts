import { t } from "@vscode/l10n";
import { commandsAdded, isEmptyFill, waitingHole } from "../../app/fill";
import { diagnosticsText } from "../../app/scripts/scriptFacts";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { OpenHole, RunOrigin } from "../../protocol/events";
import type { RunnableScript } from "../../protocol/script";
import type { ChatParts } from "../chat/parts";
import { approveCode } from "../ui/codeReview";
import { stateOf } from "../chat/workspace";
import { oneLine } from "../ui/plainText";
import type { LocatedRun } from "../services";
import { requireTrust } from "../workspaceGuards";

export interface CodeFill {
  run: LocatedRun;
  hole: OpenHole;
  origin: RunOrigin;
  script: RunnableScript;
}

/** The run's script with these statements in the hole. It is not yet checked. */
export async function splice({ fillHole }: ChatParts, run: LocatedRun, wanted: string, body: string) {
  requireTrust();
  const state = await stateOf(run);
  const hole = waitingHole(state, wanted);
  const origin = state.origin!;
  const source = await fillHole({ source: origin.script.source, holeId: hole.holeId, body }).catch(
    (error: unknown) => {
      throw new Refusal(messageOf(error));
    },
  );
  return { run, hole, origin, source };
}

/** By run, the last fill that had errors, which a model may send again without having edited its file. */
const refused = new Map<string, string>();

/** `sheet` is the whole script as a person wrote the fill in it, whose line numbers their errors should have. */
export async function prepareFill(
  parts: ChatParts,
  run: LocatedRun,
  wanted: string,
  body: string,
  sheet?: { source: string; scriptHash: string },
): Promise<CodeFill> {
  const { source: spliced, ...fill } = await splice(parts, run, wanted, body);
  if (isEmptyFill(body))
    throw new Refusal(t("The fill has no statements yet (fill_unchanged). Write the step first."));
  const { runId } = run.summary;
  if (!sheet && refused.get(runId) === spliced)
    throw new Refusal("That is the fill that was just refused (fill_unchanged). Mend its errors first.");
  // A sheet is out of date once another hole has been filled.
  const source = sheet?.scriptHash === fill.origin.scriptHash ? sheet.source : spliced;
  const { check, runnable } = await parts.services.compile({ source, lower: true });
  refused.delete(runId);
  if (runnable) return { ...fill, script: runnable };
  refused.set(runId, spliced);
  const errors = diagnosticsText("script", source, check.diagnostics);
  throw new Refusal(t("The hole is still open, because the fill has errors.\n{0}", errors));
}

/** False if the user declined. */
export async function confirmFill(
  { run, hole, origin, script }: CodeFill,
  signal?: AbortSignal,
): Promise<boolean> {
  const { holeId, name } = hole;
  const review = {
    title: t('Code for "{0}" in {1}', oneLine(name, 60), oneLine(origin.name, 40)),
    action: t("Approve and Continue"),
    source: script.source,
    before: origin.script.source,
    line: script.sites.find(({ id }) => id === holeId)?.line,
    commands: commandsAdded(origin.script, script),
  };
  if (!(await approveCode(review, signal))) return false;
  await run.runs.control(run.summary.runId, {
    kind: "fillCode",
    holeId,
    baseHash: origin.scriptHash,
    script,
  });
  return true;
}
