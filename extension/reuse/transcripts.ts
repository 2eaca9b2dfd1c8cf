import { gunzipSync, gzipSync } from "node:zlib";
import { SUBMIT } from "../agent/conversation/turn";
import { onlyReads } from "../agent/tools/toolbox";
import { sha256 } from "../base/hash";
import { canonicalJson, type Json } from "../base/json";
import type { TranscriptEntry } from "../protocol/agentEvents";
import type { Usage } from "../protocol/usage";
import type { Observation } from "../protocol/world";
import { isLongResult } from "../runtime/journal/format";

/** The first line of a packed ask, which is all that a lookup needs. */
export interface PackedHead {
  value?: Json;
  usage: Usage;
  saw: Observation[];
  digest: string;
}

export const observationsIn = (entry: TranscriptEntry) => ("saw" in entry && entry.saw) || [];

export const isGuarded = (entry: TranscriptEntry) => "guarded" in entry && entry.guarded === true;

/** `start` is the digest of the part that was reused, if there is one. */
export function digestOf(entries: TranscriptEntry[], start = ""): string {
  if (start && entries.length === 0) return start;
  // The same whether or not a long text was left in its blob.
  const short = entries.map((entry) =>
    isLongResult(entry) ? { ...entry, text: "", textBlob: sha256(JSON.stringify(entry.text)) } : entry,
  );
  return sha256(start + canonicalJson(short));
}

/** Whether the ask only looked, and all that it was shown can be checked again. */
export function onlyLooked(entries: TranscriptEntry[]): boolean {
  const tools = new Map<string, string>();
  return entries.every((entry) => {
    if (entry.kind === "reply") for (const { id, name } of entry.toolCalls) tools.set(id, name);
    if (entry.kind !== "toolResult") return true;
    const tool = tools.get(entry.callId) ?? "";
    return tool === SUBMIT || (onlyReads({ name: tool }) && observationsIn(entry).length > 0);
  });
}

/** One file for an ask, the same in the cache and in a run's blobs, so that they can share it. */
export function pack(head: Omit<PackedHead, "saw">, entries: TranscriptEntry[]): Buffer {
  const saw = entries.flatMap(observationsIn);
  const transcript = gzipSync(JSON.stringify(entries), { level: 1 });
  return Buffer.concat([Buffer.from(`${JSON.stringify({ ...head, saw })}\n`), transcript]);
}

export function headOf(packed: Buffer): PackedHead {
  return JSON.parse(packed.toString("utf8", 0, packed.indexOf("\n"))) as PackedHead;
}

export function transcriptOf(packed: Buffer): TranscriptEntry[] {
  return JSON.parse(gunzipSync(packed.subarray(packed.indexOf("\n") + 1)).toString()) as TranscriptEntry[];
}
