import { tokensIn } from "../../models/tokens";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { ToolCall } from "../../protocol/model";
import { BESIDE_FAILURE, BESIDE_INSTRUCTIONS, BROKEN_CALL } from "./prompts";
import { Repetition } from "./repetition";

export const SUBMIT = "submit_result";
export const ESCALATE = "escalate";

export type ToolResultEntry = Extract<TranscriptEntry, { kind: "toolResult" }>;

/** A call that failed, or a command that ran and did. */
export function showsFailure(entry: TranscriptEntry): boolean {
  return (
    entry.kind === "toolResult" && (entry.failed ?? /^(Exit code (?!0\b)|Stopped after)/.test(entry.text))
  );
}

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
  hasReply = false;
  /** The paths that have been attached, or looked for. */
  readonly attached = new Set<string>();
  attachedTokens = 0;
  /** A call of the last reply has failed, so the model wrote any result beside it without knowing that. */
  hasFailedCall = false;
  /** A folder's instructions have come since the last reply, so the model wrote it without them. */
  hasUnseenInstructions = false;
  readonly repetition = new Repetition();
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
    if (!["compaction", "attachment", "folderInstructions"].includes(entry.kind)) this.last = entry;
    switch (entry.kind) {
      case "reply": {
        const said = this.#unfinished + entry.text;
        if (said.trim()) this.text = said;
        this.#unfinished = entry.truncated && entry.toolCalls.length === 0 ? said : "";
        if (!entry.truncated && entry.toolCalls.length === 0) this.mishaps = 0;
        if (entry.toolCalls.some(({ name }) => name !== SUBMIT)) this.rounds++;
        this.pending = [...entry.toolCalls];
        [this.hasReply, this.hasFailedCall, this.hasUnseenInstructions] = [true, false, false];
        return;
      }
      case "toolStarted":
        this.startedCallId = entry.callId;
        return;
      case "toolResult": {
        const call = this.pending.shift();
        this.mishaps = entry.text === BROKEN_CALL ? this.mishaps + (this.pending.length === 0 ? 1 : 0) : 0;
        if (call?.name === ESCALATE && !entry.failed) this.questionsAsked++;
        if (call) this.#take(call, entry);
        if (this.pending.length === 0) this.repetition.endRound();
        return;
      }
      case "notice":
        if (entry.nudge) this.nudges++;
        else if (!entry.repeats) this.mishaps++;
        return;
      case "attachment":
        this.attached.add(entry.path);
        this.attachedTokens += tokensIn([
          { role: "user", text: entry.text, images: entry.image && [entry.image] },
        ]);
        return;
      case "compaction":
        return this.repetition.forget();
      case "folderInstructions":
        this.hasUnseenInstructions ||= entry.paths.length > 0;
        return;
      case "instructions":
        return;
    }
  }

  #take(call: ToolCall, entry: ToolResultEntry): void {
    this.repetition.note(call, entry);
    if (call.name !== SUBMIT) {
      if (showsFailure(entry)) [this.hasFailedCall, this.accepted] = [true, undefined];
    } else if (!entry.failed) this.accepted ??= call;
    else if (![BESIDE_FAILURE, BESIDE_INSTRUCTIONS].includes(entry.text)) this.rejected.push(call);
  }
}
