import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { ToolCall } from "../../protocol/model";
import { BROKEN_CALL } from "./prompts";

export const SUBMIT = "submit_result";
export const ESCALATE = "escalate";

/**
 * How far one ask has got. It is read off the transcript alone, live and after a resume alike, so that
 * wherever a crash falls the next step is the one that would have come.
 */
export class Turn {
  /** The last reply's calls that have no result yet. */
  pending: ToolCall[] = [];
  /** The call whose side effect was announced last. */
  startedCallId?: string;
  last?: TranscriptEntry;
  accepted?: ToolCall;
  readonly rejected: ToolCall[] = [];
  /** The last thing the model said, with the pieces of a cut-off reply joined. */
  text = "";
  /** Replies that called a tool other than `submit_result`. */
  rounds = 0;
  nudges = 0;
  questionsAsked = 0;
  /** Replies in a row that were cut off or unusable. */
  mishaps = 0;
  /** The pieces so far of a reply that was cut off. */
  #unfinished = "";

  constructor(
    readonly nodeId: string,
    readonly task: string,
  ) {}

  apply(entry: TranscriptEntry): void {
    if (entry.kind !== "compaction") this.last = entry;
    switch (entry.kind) {
      case "reply": {
        const said = this.#unfinished + entry.text;
        if (said.trim()) this.text = said;
        this.#unfinished = entry.truncated && entry.toolCalls.length === 0 ? said : "";
        if (!entry.truncated && entry.toolCalls.length === 0) this.mishaps = 0;
        if (entry.toolCalls.some(({ name }) => name !== SUBMIT)) this.rounds++;
        this.pending = [...entry.toolCalls];
        return;
      }
      case "toolStarted":
        this.startedCallId = entry.callId;
        return;
      case "toolResult": {
        const call = this.pending.shift();
        this.mishaps = entry.text === BROKEN_CALL ? this.mishaps + (this.pending.length === 0 ? 1 : 0) : 0;
        if (call?.name === ESCALATE && !entry.failed) this.questionsAsked++;
        if (call?.name !== SUBMIT) return;
        if (entry.failed) this.rejected.push(call);
        else this.accepted ??= call;
        return;
      }
      case "notice":
        if (entry.nudge) this.nudges++;
        else this.mishaps++;
        return;
      case "instructions":
      case "compaction":
        return;
    }
  }
}
