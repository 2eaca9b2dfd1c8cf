import type { OwnedRun, Runs } from "../runs/api";
import type { RunFlags } from "./settings";
import { EXIT } from "./terminal";

/** Each of these leaves the run resumable. A second Ctrl-C does not wait for it. */
export function stopOnSignalsOrTimeout(
  runs: Runs,
  { runId, settled }: OwnedRun,
  { timeout }: RunFlags,
): void {
  const stop = (reason: "user" | "timeout") =>
    void runs.control(runId, { kind: "stop", reason }).catch(() => {});
  process.once("SIGINT", () => {
    process.once("SIGINT", () => process.exit(EXIT.stopped));
    stop("user");
  });
  for (const signal of ["SIGTERM", "SIGHUP"]) process.once(signal, () => void runs.close());
  if (timeout === undefined) return;
  const timer = setTimeout(stop, timeout * 1000, "timeout");
  void settled.then(() => clearTimeout(timer));
}
