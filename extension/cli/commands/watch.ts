import { untilSettled } from "../../runs/detached";
import { conclude, progressView } from "../progress";
import { findRun } from "../project";
import type { RunFlags } from "../settings";
import { startSqlite } from "../sqlite";

/** Ctrl-C ends only the watching. */
export async function watch(run: string, flags: Pick<RunFlags, "json" | "failOn">): Promise<number> {
  startSqlite();
  const { runs, runId } = await findRun(run);
  return conclude(runs, await untilSettled(runs, runId, progressView(runs, flags)), flags);
}
