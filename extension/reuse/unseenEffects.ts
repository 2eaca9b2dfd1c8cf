import type { Reason } from "../protocol/reuse";
import type { Disk } from "./disk";

/** Stands for the amended run's own place in the lineage. */
export const THIS_RUN = Infinity;

/**
 * A snapshot leaves out ignored files, such as a build's output, and all that is outside the workspace. So a
 * command's result is in doubt once a later run has done something before it that could have changed those.
 */
export class UnseenEffects {
  private latestCommand = 0;
  private readonly latestWrites = new Map<string, number>();

  constructor(private readonly disk: Disk) {}

  noteCommand(run: number): void {
    this.latestCommand = Math.max(run, this.latestCommand);
  }

  noteWrite(path: string, run: number): void {
    if (run > (this.latestWrites.get(path) ?? 0)) this.latestWrites.set(path, run);
  }

  /** Why a command that ran in `run` might not see the same now, though its snapshot holds. */
  async since(run: number): Promise<Reason | undefined> {
    if (this.latestCommand > run) return { kind: "followsCommand" };
    const { changed } = await this.disk.snapshot();
    for (const [path, writtenIn] of this.latestWrites) {
      if (writtenIn <= run || Object.hasOwn(changed, path)) continue;
      if (!this.disk.isInside(path) || (await this.disk.cleanHash(path)) === undefined)
        return { kind: "fileChanged", path };
    }
    return undefined;
  }
}
