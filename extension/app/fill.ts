// Filling a hole with code: `prepareFill` checks it, and `applyFill` puts it to the user and then to the run.
import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import type { OpenHole, RunOrigin } from "../protocol/events";
import type { RunnableScript } from "../protocol/script";
import type { RunState } from "../protocol/state/runState";
import { openHoles } from "../protocol/state/selectors";
import { oneLine } from "../wording/text";
import { asItWillRun, type CommandCall } from "../protocol/script";
import { commandsOf } from "../wording/words";
import type { Project } from "./project";
import { compileOrRefuse } from "./scripts/compile";

export interface CodeFill {
  runId: string;
  hole: OpenHole;
  body: string;
  origin: RunOrigin;
  /** The run's script with the body in the hole. */
  script: RunnableScript;
}

/** Takes the hole's id or its name. */
export function waitingHole(state: RunState, wanted: string): OpenHole {
  const holes = openHoles(state);
  const hole = holes.find(({ holeId, name }) => holeId === wanted || name === wanted);
  if (hole) return hole;
  const advice =
    state.status !== "running"
      ? `It is ${state.status}${state.status === "stopped" ? ": resume it first" : ""}.`
      : `Open now: ${holes.map(({ holeId, name }) => `${holeId} (${name})`).join(", ") || "none"}.`;
  throw new Refusal(`The run is not waiting at ${wanted} (hole_not_waiting). ${advice}`).inPlainWords(
    t("That run is no longer waiting at this hole."),
  );
}

/** The run's script with these statements in the hole. It is not yet checked. */
export async function splice(project: Project, runId: string, wanted: string, body: string) {
  project.requireTrust();
  const { state } = await project.runs.load(runId);
  const hole = waitingHole(state, wanted);
  const origin = state.origin!;
  try {
    const source = await project.fillHole({ source: origin.script.source, holeId: hole.holeId, body });
    return { hole, origin, source };
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

/** By run, the last fill that had errors, which a model may send again without having edited its file. */
const refused = new Map<string, string>();

export async function prepareFill(
  project: Project,
  runId: string,
  wanted: string,
  body: string,
): Promise<CodeFill> {
  const { hole, origin, source: spliced } = await splice(project, runId, wanted, body);
  if (body.replace(/\/\/.*|\/\*[^]*?\*\//g, "").trim() === "")
    throw new Refusal("The fill has no statements yet (fill_unchanged). Write the step first.").inPlainWords(
      t("The fill has no statements yet. Write the step first."),
    );
  if (refused.get(runId) === spliced)
    throw new Refusal(
      "That is the fill that was just refused (fill_unchanged). Mend its errors first.",
    ).inPlainWords(t("That is the fill that was just refused. Mend its errors first."));

  refused.set(runId, spliced);
  const script = await compileOrRefuse(project, {
    source: spliced,
    library: origin.script.library,
    file: `${origin.name} (with the fill)`,
    consequence: t("The hole is still open, because the fill has errors."),
  });
  refused.delete(runId);

  const fills = [...(origin.script.fills ?? []), { holeId: hole.holeId, body }];
  return { runId, hole, body, origin, script: { ...script, fills } };
}

/** An amend's script, with the earlier run's code in each hole that is still open and that it still fits. */
export async function withEarlierFills(
  project: Project,
  script: RunnableScript,
  amends: RunState | undefined,
): Promise<RunnableScript> {
  for (const fill of amends?.origin?.script.fills ?? []) {
    if (!script.sites.some((site) => site.id === fill.holeId && site.kind === "hole" && site.open)) continue;
    const source = await project.fillHole({ ...fill, source: script.source });
    const { runnable } = await project.compile({ source, library: script.library, lower: true });
    if (runnable) script = { ...runnable, fills: [...(script.fills ?? []), fill] };
  }
  // The editor amends from a copy of the script as it ran, which already has them.
  return script.source === amends?.origin?.script.source
    ? { ...script, fills: amends.origin.script.fills }
    : script;
}

/** The holes that the earlier run filled with code, and that `script` still leaves open. */
export function lostFills(script: RunnableScript, amends: RunState | undefined): string[] {
  const filled = new Set(amends?.origin?.script.fills?.map(({ holeId }) => holeId));
  return script.sites.flatMap((site) =>
    site.kind === "hole" && site.open && filled.has(site.id) ? site.name : [],
  );
}

export async function applyFill(project: Project, fill: CodeFill, signal?: AbortSignal): Promise<void> {
  const { runId, hole, body, origin, script } = fill;
  // By site, since a line that was approved in one place may compute other arguments in another.
  const keyOf = ({ siteId, args, cwd, env }: CommandCall) => JSON.stringify([siteId, args, cwd, env]);
  const callsOf = ({ commands }: typeof script) => commands.flatMap((command) => asItWillRun(command));
  const approved = new Set(callsOf(origin.script).map(keyOf));
  const review = {
    title: t('Code for "{0}" in {1}', oneLine(hole.name, 60), oneLine(origin.name, 40)),
    action: t("Approve and Continue"),
    source: script.source,
    addition: {
      before: origin.script.source,
      code: body,
      line: script.sites.find(({ id }) => id === hole.holeId)?.line,
    },
    commands: commandsOf({
      ...script,
      commands: callsOf(script).filter((command) => !approved.has(keyOf(command))),
    }),
  };
  await project.person.approveCode(review, signal);
  await project.runs.control(runId, {
    kind: "fillCode",
    holeId: hole.holeId,
    baseHash: origin.scriptHash,
    script,
  });
}
