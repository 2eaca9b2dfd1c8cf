import type { BlobStore } from "../../protocol/world";
import type { Transcript } from "./transcript";

const MAX_IDLE_LENGTH = 8 * 2 ** 20;

/** Any subagent may be asked again, but most never are. Only those that worked last stay whole in memory. */
export class IdleTranscripts {
  /** Oldest first, each with its bulk. */
  readonly #idle = new Map<Transcript, number>();
  #length = 0;

  constructor(private readonly blobs: BlobStore) {}

  async whileInUse<Result>(transcript: Transcript, work: () => Promise<Result>): Promise<Result> {
    this.#remove(transcript);
    await transcript.takeUp(this.blobs);
    return work().finally(() => this.#add(transcript));
  }

  #add(transcript: Transcript): void {
    const { bulk } = transcript;
    if (bulk > 0) this.#idle.set(transcript, bulk);
    this.#length += bulk;
    for (const oldest of this.#idle.keys()) {
      if (this.#length <= MAX_IDLE_LENGTH) break;
      this.#remove(oldest);
      oldest.setAside(this.blobs);
    }
  }

  #remove(transcript: Transcript): void {
    this.#length -= this.#idle.get(transcript) ?? 0;
    this.#idle.delete(transcript);
  }
}
