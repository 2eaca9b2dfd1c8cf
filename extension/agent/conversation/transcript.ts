import { t } from "@vscode/l10n";
import { abortable } from "../../base/signals";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { BlobStore } from "../../protocol/world";
import { isLongResult } from "../../runtime/journal/format";
import type { ActiveAsk } from "../activeAsk";
import { Conversation } from "./conversation";

/** A hold is shown as a wait once it has lasted this long. */
const NOTICE_MS = 3000;

/** A reply may have been another request's, so the ask goes on from the last entry before it. */
export class ReplyDiscarded extends Error {}

/** One subagent's journalled entries, and the conversation that they make. */
export class Transcript {
  readonly #entries: [nodeId: string, entry: TranscriptEntry][] = [];
  #conversation = new Conversation();
  /** How many entries the conversation has had, journalled or not. */
  #applied = 0;
  /** While it is set aside: the blob that has each long result's text, by the entry's index. */
  readonly #setAside = new Map<number, string>();
  /** Setting aside and taking up never overlap. */
  #moving: Promise<void> = Promise.resolve();

  /** The length of the text that `setAside` would free. */
  get bulk(): number {
    return this.#entries.reduce((sum, [, entry]) => sum + (isLongResult(entry) ? entry.text.length : 0), 0);
  }

  /** Frees the long results, which the journal has stored as these very blobs. On a failure they stay. */
  setAside(blobs: BlobStore): void {
    this.#moving = this.#moving
      .then(async () => {
        for (const [index, [nodeId, entry]] of this.#entries.entries()) {
          if (!isLongResult(entry)) continue;
          this.#setAside.set(index, await blobs.put(Buffer.from(JSON.stringify(entry.text))));
          this.#entries[index] = [nodeId, { ...entry, text: "" }];
          this.#forgetConversation();
        }
      })
      .catch(() => {});
  }

  /** Must come before `open`. */
  takeUp(blobs: BlobStore): Promise<void> {
    return (this.#moving = this.#moving.then(async () => {
      for (const [index, hash] of this.#setAside) {
        const [nodeId, entry] = this.#entries[index]!;
        const text = JSON.parse(Buffer.from(await blobs.get(hash)).toString()) as string;
        this.#entries[index] = [nodeId, { ...entry, text } as TranscriptEntry];
        this.#setAside.delete(index);
        this.#forgetConversation();
      }
    }));
  }

  recall(nodeId: string, entry: TranscriptEntry): void {
    this.#dropUnjournalled();
    this.#entries.push([nodeId, entry]);
    this.#conversation.apply(nodeId, entry);
    this.#applied++;
  }

  /** For an ask to add to, from the last journalled entry. */
  open(active: ActiveAsk, actorId: string): AskTranscript {
    this.#dropUnjournalled();
    const { nodeId } = active;
    const conversation = this.#conversation;
    return new AskTranscript(active, conversation, {
      apply: (entry) => {
        active.stop.throwIfAborted();
        conversation.apply(nodeId, entry);
        this.#applied++;
      },
      journal: (entry) => {
        active.record({ type: "node-progress", nodeId, actorId, entry });
        this.#entries.push([nodeId, entry]);
      },
    });
  }

  #dropUnjournalled(): void {
    if (this.#applied === this.#entries.length) return;
    this.#forgetConversation();
    for (const [nodeId, entry] of this.#entries) this.#conversation.apply(nodeId, entry);
    this.#applied = this.#entries.length;
  }

  /** What was learnt of the model stays. */
  #forgetConversation(): void {
    const { density, window } = this.#conversation;
    this.#conversation = Object.assign(new Conversation(), { density, window });
    this.#applied = -1;
  }
}

/**
 * What one ask adds. The editor can give an ask another's reply, which shows only later. So such a reply, and
 * all that follows it, is used at once but journalled only when it has proved genuine.
 */
export class AskTranscript {
  /** Resolves when the entries so far are journalled, or to false if they never will be. */
  #held?: Promise<boolean>;
  #isDiscarded = false;

  constructor(
    private readonly active: ActiveAsk,
    readonly conversation: Conversation,
    private readonly sink: Record<"apply" | "journal", (entry: TranscriptEntry) => void>,
  ) {}

  readonly add = (entry: TranscriptEntry, isGenuine?: Promise<boolean>): void => {
    this.sink.apply(entry);
    if (!this.#held && !isGenuine) return this.sink.journal(entry);
    const earlier = this.#held;
    const held = (async () => {
      const isKept = (await earlier) !== false && (await isGenuine) !== false && !this.active.stop.aborted;
      if (isKept) this.sink.journal(entry);
      else this.#isDiscarded = true;
      return isKept;
    })();
    this.#held = held;
    void held.then((isKept) => isKept && this.#held === held && (this.#held = undefined));
  };

  /** Spares a request that would build on a discarded reply. */
  throwIfDiscarded(): void {
    if (this.#isDiscarded) throw new ReplyDiscarded();
  }

  /** Call it before anything that cannot be taken back: a write, a command, a prompt or a result. */
  async confirm(): Promise<void> {
    const { active } = this;
    const held = this.#held;
    if (!held) return;
    const cause = t(
      "The editor can mix up replies, so this one counts when the requests sent before it have ended.",
    );
    const notice = setTimeout(() => active.stop.aborted || active.waiting("provider", cause), NOTICE_MS);
    await abortable(active.stop, () => held).finally(() => clearTimeout(notice));
    active.executing();
    this.throwIfDiscarded();
  }
}
