// A kill in mid-merge leaves half of it in the workspace. Whoever comes next takes that back, whatever they came for.
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { OWNER_ONLY_FOLDER } from "../../base/files";
import { Refusal } from "../../protocol/errors";
import { hasOwner } from "../../runtime/journal/lock";
import type { Store } from "../store/store";

type Recover = (runId: string) => Promise<void>;

/** The latest attempt in this process, for each workspace. Two at once would each find the run owned. */
const attempts = new Map<string, Promise<void>>();

/** A run has a mark for as long as it writes a merge, so that nobody needs to read every journal. */
export function markMerging(store: Store, runId: string, isMerging: boolean): void {
  const mark = path.join(store.mergingFolder, runId);
  if (!isMerging) return fs.rmSync(mark, { force: true });
  fs.mkdirSync(store.mergingFolder, OWNER_ONLY_FOLDER);
  fs.writeFileSync(mark, "");
}

export function runsInMidMerge(store: Store): string[] {
  const marked = fs.existsSync(store.mergingFolder) ? fs.readdirSync(store.mergingFolder) : [];
  return marked.filter((runId) => store.has(runId));
}

/** Takes back those whose run has no owner. Rejects if one stays. */
export function takeBackHalfMerges(store: Store, recover: Recover): Promise<void> {
  if (runsInMidMerge(store).length === 0) return Promise.resolve();
  const takeBackAll = async () => {
    for (const runId of runsInMidMerge(store)) await takeBack(store, runId, recover);
  };
  const attempt = (attempts.get(store.mergingFolder) ?? Promise.resolve()).then(takeBackAll, takeBackAll);
  attempts.set(store.mergingFolder, attempt);
  return attempt;
}

async function takeBack(store: Store, runId: string, recover: Recover): Promise<void> {
  const isOwned = () => hasOwner(store.folderOf(runId));
  if (await isOwned()) return;
  try {
    await recover(runId);
  } catch (error) {
    // Another process got there first.
    if (await isOwned()) return;
    throw new Refusal(
      t(
        "Run {0} was killed in mid-merge. {1} To keep the files as they are, delete that run.",
        runId,
        messageOf(error).replace(/\.?$/, "."),
      ),
    );
  }
}
