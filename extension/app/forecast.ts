import { sha256 } from "../base/hash";
import type { Forecast } from "../protocol/forecast";
import { worldOf } from "../runs/workspaceWorld";
import type { World } from "../workspace/world";
import { refuseProblems } from "./checkSettings";
import type { Project } from "./project";
import { propose, type RunRequest, withdraw } from "./proposals";

/** What a rehearsal of a request would find. It is not shown as a run, and nothing is stored. */
export async function forecast(
  project: Project,
  request: RunRequest,
  signal: AbortSignal,
  world: World = worldOf(project),
): Promise<Forecast> {
  project.requireTrust();
  const { id, launch, problems } = await propose(project, { ...request, rehearsal: true });
  withdraw(id);
  refuseProblems(problems);
  const { settings, askAgain, ...rest } = launch;
  const origin = { ...rest, workspace: project.workspace, scriptHash: sha256(launch.script.source) };
  const { forecastOf } = await import("../runs/rehearsing/forecast");
  return (await forecastOf({ host: project, world, origin, settings, signal })).forecast;
}
