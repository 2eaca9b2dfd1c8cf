import { onlyReads } from "../agent/tools/toolbox";
import type { EventBody, StepId } from "../protocol/events";
import type { Observation } from "../protocol/world";
import { observationsIn } from "./transcripts";

type FileSeen = Extract<Observation, { kind: "file" }>;

/**
 * Finds the writes that left no `file-changed`, because an earlier run's edit was already in place. A step
 * that comes after one must see the file as it is, just as after any other write.
 */
export class WriteWatch {
  private readonly calls = new Map<StepId, { writing: Set<string>; changed: boolean }>();

  /** The files that this event shows to have been written idly. */
  read(event: EventBody): FileSeen[] {
    const open = "nodeId" in event ? this.calls.get(event.nodeId) : undefined;
    if (event.type === "node-settled") this.calls.delete(event.nodeId);
    if (event.type === "file-changed" && open) open.changed = true;
    if (event.type !== "node-progress") return [];
    const { entry } = event;
    if (entry.kind === "reply") {
      const writing = entry.toolCalls.filter((call) => !onlyReads(call)).map(({ id }) => id);
      this.calls.set(event.nodeId, { writing: new Set(writing), changed: false });
    }
    if (entry.kind !== "toolResult" || !open) return [];
    const isIdle = open.writing.has(entry.callId) && !open.changed;
    open.changed = false;
    return isIdle ? observationsIn(entry).filter((seen) => seen.kind === "file") : [];
  }
}
