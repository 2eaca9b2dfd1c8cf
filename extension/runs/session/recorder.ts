import { JournalWriter } from "../../runtime/journal/writer";
import { messageOf } from "../../base/errors";
import type { EventBody, RunEvent } from "../../protocol/events";
import { applyEvent } from "../../protocol/state/reducer";
import type { RunState } from "../../protocol/state/runState";
import type { RunListener } from "../api";
import type { Ownership } from "../store/ownership";
import { interruption } from "../store/store";

const PUBLISH_DELAY_MS = 15;
const SUMMARY_DELAY_MS = 200;

/** The one way in which an owner changes a run: the journal first, then the state, then everyone who watches. */
export class Recorder {
  /** Called once if the journal can no longer be written. */
  onFailure: (message: string) => void = () => {};
  /** Called with each event, before `record` returns. */
  onRecorded: (event: RunEvent) => void = () => {};
  readonly writer: JournalWriter;
  private failure: string | undefined;
  private unpublished: RunEvent[] = [];
  private publishTimer: NodeJS.Timeout | undefined;
  private summaryTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly ownership: Ownership,
    readonly state: RunState,
    private readonly listener?: RunListener,
  ) {
    this.writer = new JournalWriter({
      folder: ownership.store.folderOf(state.runId),
      lastSeq: state.seq,
      databases: ownership.store.databases,
      onFailure: (error) => this.fail(error),
    });
  }

  record(body: EventBody): void {
    try {
      this.apply(this.writer.append(body));
    } catch (error) {
      this.fail(error);
    }
  }

  readonly sync = (): Promise<void> =>
    this.writer.sync().catch((error: unknown) => {
      this.fail(error);
      throw error;
    });

  private updateSummary(): void {
    clearTimeout(this.summaryTimer);
    this.summaryTimer = undefined;
    this.ownership.store.writeSummary(this.state);
    this.publish();
  }

  /** Folds the journal and frees the run. Only then is the settlement shown, so that it can be resumed at once. */
  async close(): Promise<void> {
    if (this.state.status === "running") this.apply(interruption(this.state, this.failure));
    clearTimeout(this.publishTimer);
    clearTimeout(this.summaryTimer);
    // A kill during the fold must not leave a finished run looking interrupted.
    if (this.state.status !== "stopped") this.ownership.store.writeSummary(this.state);
    await this.writer.close().catch(() => {});
    this.ownership.store.writeSummary(this.state);
    this.ownership.lock.release();
    this.publish();
    this.ownership.server.close();
  }

  private apply(event: RunEvent): void {
    applyEvent(this.state, event);
    this.unpublished.push(event);
    // After the push, since it may record another event.
    this.onRecorded(event);
    this.publishTimer ??= setTimeout(() => this.publish(), PUBLISH_DELAY_MS);
    this.summaryTimer ??= setTimeout(() => this.updateSummary(), SUMMARY_DELAY_MS);
  }

  private publish(): void {
    clearTimeout(this.publishTimer);
    this.publishTimer = undefined;
    const events = this.unpublished.splice(0);
    if (events.length === 0) return;
    this.ownership.server.publish(events);
    try {
      this.listener?.(events, this.state);
    } catch (error) {
      // A view that throws must not stop the run, but its error should be seen.
      console.error(error);
    }
  }

  private fail(error: unknown): void {
    if (this.failure !== undefined) return;
    this.failure = `The journal could not be written (${messageOf(error)}). Free some space, then resume.`;
    this.onFailure(this.failure);
  }
}
