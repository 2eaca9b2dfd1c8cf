import type { Json } from "../../../extension/base/json";
import { call, never, say, type ScriptedModel, submit } from "../../support/modelServer";

export const STORED_RUNS = "test/fixtures/journals";

/** Beside each set of stored runs, as `expected.json`. */
export interface Expected {
  /** The workspace that they ran in. */
  files: Record<string, string>;
  runs: {
    name: string;
    runId: string;
    status: string;
    reason?: string;
    /** At its end, which for an unfinished run is after a resume. */
    value: Json;
    /** The tags of the requests that a resume may make. */
    stillToAsk: string[];
  }[];
}

/** It reads a file for `review`, then submits. With `hangAt`, that ask's last request gets no answer. */
export const storedRunModel =
  (hangAt?: string): ScriptedModel =>
  ({ tag, results, text }) => {
    if (tag === "review" && results.length === 0) return call("read_file", { path: "notes.txt" });
    if (tag === hangAt) return never();
    if (tag === "review")
      return submit({ remembersPlan: text.includes("did plan"), read: results[0].includes("笔记") });
    if (tag === "tea") return submit({ tea: "green" });
    return say(`did ${tag}`);
  };
