import type { StepId } from "../protocol/events";
import type { Write } from "./earlierWork";

/**
 * A write lands at some time between its record and its tool's result, and a search or a snapshot takes time
 * too. Where the two overlap, the journal cannot tell which content was seen.
 */
export class RacingWrites {
  private readonly underWay = new Map<StepId, Write>();
  private readonly landed: { write: Write; seq: number }[] = [];

  begin(nodeId: StepId, write: Write): void {
    this.underWay.set(nodeId, write);
  }

  end(nodeId: StepId, seq: number): void {
    const write = this.underWay.get(nodeId);
    if (write) this.landed.push({ write, seq });
    this.underWay.delete(nodeId);
  }

  /** Other steps' writes that were under way at some time after `seq`, oldest first. */
  since(seq: number, observer: StepId): Write[] {
    const landed = this.landed.slice(this.landed.findLastIndex((each) => each.seq <= seq) + 1);
    const underWay = [...this.underWay].flatMap(([nodeId, write]) => (nodeId === observer ? [] : write));
    return [...landed.map(({ write }) => write), ...underWay];
  }
}
