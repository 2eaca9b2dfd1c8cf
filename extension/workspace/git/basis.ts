import type { WorldCall } from "../../protocol/world";
import { git, runGit } from "./process";
import { sha256 } from "../../base/hash";
import type { Workspace } from "../workspace";

/** The branch, and the commit that a git query's base names. Either is left out if git has none. */
export async function refsOf({ root }: Workspace, { op, args: [base] }: WorldCall): Promise<string> {
  const named =
    typeof base === "string" && !base.startsWith("-")
      ? ["rev-parse", "--verify", "--quiet", base]
      : undefined;
  const args = op === "git-status" ? ["symbolic-ref", "--quiet", "HEAD"] : named;
  return args ? git(root, args).catch(() => "") : "";
}

export async function cleanHashOf({ root }: Workspace, path: string): Promise<string | null | undefined> {
  const chunks: Buffer[] = [];
  const run = (...args: string[]) => runGit({ args, cwd: root, stdout: (chunk) => void chunks.push(chunk) });
  if ((await run("cat-file", "--filters", `:0:./${path}`)).exitCode === 0)
    return sha256(Buffer.concat(chunks));
  return (await run("check-ignore", "--quiet", "--", `./${path}`)).exitCode === 0 ? undefined : null;
}
