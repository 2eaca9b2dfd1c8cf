import { Refusal } from "../protocol/errors";
import type { ModelCatalog } from "../protocol/model";
import type { Runs, RunsHost } from "../runs/api";
import { openRuns } from "../runs/runs";
import { modelsFromEnv } from "../models/providers/catalog";
import { hasKeyboard } from "./terminal";

const ID_PREFIX = "dwfrun-";

export function terminalHost(models: ModelCatalog = modelsFromEnv(process.env)): RunsHost {
  return { workspace: process.cwd(), distDir: __dirname, models, canPrompt: hasKeyboard() };
}

export function shortId(runId: string): string {
  return runId.slice(ID_PREFIX.length, ID_PREFIX.length + 8);
}

/** Takes a whole id, or a start of one that no other run shares. */
export async function findRun(given: string): Promise<{ runs: Runs; runId: string }> {
  const runs = openRuns(terminalHost());
  if (/^dwfrun-[\w-]{36}$/.test(given)) return { runs, runId: given };
  const start = given.startsWith(ID_PREFIX) ? given : ID_PREFIX + given;
  const [match, ...others] = (await runs.list()).filter(
    ({ runId }) => given !== "" && runId.startsWith(start),
  );
  if (!match) throw new Refusal(`This folder has no run "${given}". "dwf runs" lists those that it has.`);
  if (others.length > 0) throw new Refusal(`Several runs start with "${given}". Give more of the id.`);
  return { runs, runId: match.runId };
}
