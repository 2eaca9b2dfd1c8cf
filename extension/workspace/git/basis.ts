import { sha256 } from "../../base/hash";
import type { WorldCall } from "../../protocol/world";
import type { Workspace } from "../workspace";
import { git } from "./process";
import { readStatus } from "./status";

/** Gives what a git read depends on beside the files, or undefined if git cannot say. */
export function basisFinder(workspace: Workspace): (call: WorldCall) => Promise<string | undefined> {
  let latest: Promise<unknown> = Promise.resolve();
  let next: Promise<string | undefined> | undefined;

  async function headAndIndex(): Promise<string | undefined> {
    next = undefined;
    const status = await readStatus(workspace).catch(() => undefined);
    const staged = status?.entries.filter((entry) => entry.staged).map((entry) => [entry.path, entry.staged]);
    return status && sha256(JSON.stringify([status.head, status.branch, staged]));
  }

  return async (call) => {
    // Callers share the next status, never the one under way, which may have missed a commit.
    latest = next ??= latest.then(headAndIndex);
    const [state, ref] = await Promise.all([next, refOf(workspace, call)]);
    return state && `${state} ${ref}`;
  };
}

/** The branch, or the commit that a git read's base names. Empty if git has none. */
async function refOf({ root }: Workspace, { op, args: [base] }: WorldCall): Promise<string> {
  const named =
    typeof base === "string" && !base.startsWith("-")
      ? ["rev-parse", "--verify", "--quiet", base]
      : undefined;
  const args = op === "git-status" ? ["symbolic-ref", "--quiet", "HEAD"] : named;
  return args ? git(root, args).catch(() => "") : "";
}
