import type { Project } from "../app/project";
import { modelsFromEnv } from "../models/providers/catalog";
import { Refusal } from "../protocol/errors";
import { isNamedBy } from "../protocol/state/selectors";
import { detached } from "../runs/detached";
import { openRuns } from "../runs/runs";
import { compile, loadCompiler } from "./compiler";
import { terminalPerson } from "./person";
import { followInTerminal } from "./progress";
import { canPrompt, type CommandFlags, defaultSettings, rememberModelMap, type RunFlags } from "./settings";

/** The current folder, as the use cases see it. The flags answer some of their questions beforehand. */
export function openProject(flags: RunFlags & CommandFlags = {}): Project {
  const host = {
    workspace: process.cwd(),
    distDir: __dirname,
    models: modelsFromEnv(process.env),
    canPrompt: canPrompt(flags),
    unattended: flags.unattended,
    externalTools: flags.mcpTools,
  };
  const runs = flags.detach
    ? detached(openRuns(host), host, { ...flags, mcpTools: undefined })
    : openRuns(host);
  return {
    ...host,
    runs,
    person: terminalPerson(flags),
    compile: (request) => Promise.resolve(compile({ ...request, workspace: host.workspace })),
    fillHole: ({ source, holeId, body }) => Promise.resolve(loadCompiler().fillHole(source, holeId, body)),
    listsEveryModel: false,
    defaultSettings: () => Promise.resolve(defaultSettings()),
    rememberModelMap,
    // Running `dwf` in a folder is the user's trust in it.
    requireTrust: () => {},
    follow: (begin) => followInTerminal(runs, flags, begin),
  };
}

/** Takes a whole id, or a start of one that no other run shares. */
export async function findRun(
  given: string,
  flags?: RunFlags & CommandFlags,
): Promise<Project & { runId: string }> {
  const project = openProject(flags);
  if (/^dwfrun-[\w-]{36}$/.test(given)) return { ...project, runId: given };
  const [match, ...others] = (await project.runs.list()).filter(({ runId }) => isNamedBy(runId, given));
  if (!match) throw new Refusal(`This folder has no run "${given}". "dwf runs" lists those that it has.`);
  if (others.length > 0) throw new Refusal(`Several runs start with "${given}". Give more of the id.`);
  return { ...project, runId: match.runId };
}
