import { netChanges } from "../../protocol/state/selectors";
import { diffOf } from "../../workspace/worktrees/threeWay";
import { findRun } from "../project";
import { startSqlite } from "../sqlite";
import { EXIT, printAside, printPatch } from "../terminal";

/** The subagents' edits, from before the first to after the last. */
export async function diff(run: string): Promise<number> {
  startSqlite();
  const { runs, runId } = await findRun(run);
  const side = (hash: string | null) => (hash === null ? null : ({ kind: "file", hash } as const));
  const changes = netChanges((await runs.load(runId, "brief")).state).map(({ path, before, after }) => ({
    path,
    before: side(before),
    after: side(after),
  }));
  if (changes.length === 0) printAside("Its subagents have left no edits.");
  else printPatch(await diffOf(changes, runs.blobsOf(runId), Infinity));
  return EXIT.ok;
}
