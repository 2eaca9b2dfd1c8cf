import { git } from "./process";
import { isTemporary } from "../files/temporaries";
import type { Workspace } from "../workspace";

interface StatusEntry {
  /** Workspace-relative. */
  path: string;
  /** What the index holds, if that differs from HEAD. */
  staged?: string;
  disk: "same" | "changed" | "untracked";
}

export interface RepositoryStatus {
  head: string;
  branch?: string;
  entries: StatusEntry[];
}

/** One `git status`, limited to the workspace. */
export async function readStatus(
  workspace: Pick<Workspace, "root" | "gitPrefix">,
  signal?: AbortSignal,
): Promise<RepositoryStatus> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"];
  const [output, prefix] = await Promise.all([
    git(workspace.root, ["status", ...flags, "--", "."], signal),
    workspace.gitPrefix ??
      git(workspace.root, ["rev-parse", "--show-prefix"], signal).then((line) => line.replace(/\n$/, "")),
  ]);
  workspace.gitPrefix = prefix;

  const status: RepositoryStatus = { head: "", entries: [] };
  for (const record of output.split("\0")) {
    const fields = record.split(" ");
    // A repository nested in this one is listed as a folder.
    const pathFrom = (field: number) => fields.slice(field).join(" ").slice(prefix.length).replace(/\/$/, "");
    const [kind, key = "", value = ""] = fields;
    if (key === "branch.oid" && kind === "#") status.head = value;
    else if (key === "branch.head" && kind === "#" && value !== "(detached)") status.branch = value;
    else if (kind === "?" && !isTemporary(pathFrom(1)))
      status.entries.push({ path: pathFrom(1), disk: "untracked" });
    else if (kind === "u") status.entries.push({ path: pathFrom(10), disk: "changed" });
    else if (kind === "1") {
      const [, , , , indexMode, , , indexObject] = fields;
      status.entries.push({
        path: pathFrom(8),
        staged: key.startsWith(".") ? undefined : `${indexMode} ${indexObject}`,
        disk: key.endsWith(".") ? "same" : "changed",
      });
    }
  }
  return status;
}
