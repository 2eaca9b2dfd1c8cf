import { sha256 } from "../../base/hash";
import { canonicalJson, parseJson } from "../../base/json";
import type { ToolResultEntry } from "./turn";
import type { ToolCall } from "../../protocol/model";

/** What differs between two runs of a command that did the same: how long it took, and so its output's name. */
const INCIDENTAL = /\b\d{1,9}(\.\d+)? ?m?s\b|\b\d\d:\d\d:\d\d\b|duration_ms:? [\d.]+|output:[\da-f]+/g;

/** Notices an ask that makes the same calls and gets the same results, with nothing changed between. */
export class Repetition {
  /** Rounds in a row that brought nothing new. */
  rounds = 0;
  readonly #seen = new Set<string>();
  #isRoundNew = false;

  note({ name, json }: ToolCall, { text, changed }: ToolResultEntry): void {
    if (changed) this.#seen.clear();
    const result = name === "run_command" ? text.replace(INCIDENTAL, "") : text;
    const key = sha256(canonicalJson([name, parseJson(json) ?? json, result]));
    this.#isRoundNew ||= changed || !this.#seen.has(key);
    this.#seen.add(key);
  }

  endRound(): void {
    this.rounds = this.#isRoundNew ? 0 : this.rounds + 1;
    this.#isRoundNew = false;
  }

  /** After a compaction, reading something again is no repeat. */
  forget(): void {
    this.#seen.clear();
  }
}
