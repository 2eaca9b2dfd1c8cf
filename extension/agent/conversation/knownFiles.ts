import type { ShownContent, TranscriptEntry } from "../../protocol/agentEvents";

interface Known {
  hash: string;
  /** The pages that were read, if they do not yet add up to the whole. */
  pages?: { from: number; to: number }[];
}

const pageKey = (kind: string, { lines }: ShownContent) => `${kind} ${lines?.from} ${lines?.to}`;

/** The content of each file that a subagent has seen whole, read off its transcript so that a resume has it too. */
export class KnownFiles {
  readonly #files = new Map<string, Known>();
  /** Results that the model has not yet been sent. The calls of one reply were all written before any of them. */
  #unsent: ShownContent[] = [];
  /** Only of each file's latest version: told that an older one is "unchanged", a model would take the latest. */
  readonly #inContext = new Map<string, { hash: string; pages: Set<string> }>();

  apply(entry: TranscriptEntry): void {
    if (entry.kind === "reply") for (const shown of this.#unsent.splice(0)) this.#learn(shown);
    if (entry.kind === "compaction") this.#inContext.clear();
    if ((entry.kind !== "toolResult" && entry.kind !== "attachment") || !entry.shown) return;
    const { path, hash, lines } = entry.shown;
    if (this.#inContext.get(path)?.hash !== hash) this.#inContext.set(path, { hash, pages: new Set() });
    if (lines && !entry.failed) this.#inContext.get(path)!.pages.add(pageKey(entry.kind, entry.shown));
    this.#unsent.push(entry.shown);
    if (!lines) this.#learn(entry.shown);
  }

  /** Whether an entry of that kind has shown this very page, and no compaction has dropped it since. */
  isInContext(kind: "toolResult" | "attachment", page: ShownContent): boolean {
    const latest = this.#inContext.get(page.path);
    return latest?.hash === page.hash && latest.pages.has(pageKey(kind, page));
  }

  standingOf(path: string, hash: string): "seen" | "partly" | "outdated" | "unseen" {
    const known = this.#files.get(path);
    if (!known) return "unseen";
    return known.hash !== hash ? "outdated" : known.pages ? "partly" : "seen";
  }

  #learn({ path, hash, lines, basedOn }: ShownContent): void {
    if (!lines) {
      if (basedOn === undefined || this.standingOf(path, basedOn) === "seen") this.#files.set(path, { hash });
      return;
    }
    const standing = this.standingOf(path, hash);
    if (standing === "seen") return;
    const pages = [...(standing === "partly" ? this.#files.get(path)!.pages! : []), lines];
    pages.sort((a, b) => a.from - b.from);
    const reach = pages.reduce((end, { from, to }) => (from <= end + 1 ? Math.max(end, to) : end), 0);
    this.#files.set(path, reach >= lines.of ? { hash } : { hash, pages });
  }
}
