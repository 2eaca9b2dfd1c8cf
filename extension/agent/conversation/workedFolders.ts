import path from "node:path";
import type { TranscriptEntry } from "../../protocol/agentEvents";

/** A package that the project only uses has no say in how its work is done. */
const NOT_THE_PROJECT = /^(node_modules|site-packages|vendor|\.git)$/;

/** The folders in which a subagent has read or written a file, read off its transcript. */
export class WorkedFolders {
  readonly #instructed = new Set<string>();
  readonly #new = new Set<string>();

  /** Those whose instruction files have not been looked for. A folder comes before those inside it. */
  get uninstructed(): string[] {
    return [...this.#new];
  }

  apply(entry: TranscriptEntry): void {
    if (entry.kind === "compaction") this.#instructed.clear();
    if (entry.kind === "folderInstructions") {
      for (const folder of entry.folders) this.#instructed.add(folder);
      this.#new.clear();
    }
    if ((entry.kind !== "toolResult" && entry.kind !== "attachment") || entry.text === "") return;
    for (const seen of entry.saw ?? []) if (seen.kind === "file") this.#enter(seen.path);
  }

  #enter(file: string): void {
    if (path.isAbsolute(file)) return;
    let folder = "";
    for (const name of file.split("/").slice(0, -1)) {
      if (NOT_THE_PROJECT.test(name)) return;
      folder = folder ? `${folder}/${name}` : name;
      if (!this.#instructed.has(folder)) this.#new.add(folder);
    }
  }
}
