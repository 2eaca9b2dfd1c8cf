import { createHash } from "node:crypto";
import { canonicalJson } from "../protocol/json";
import type { Launch } from "./api";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Binds a user's yes to the script, args and permissions that they saw. */
export function approvalHash({ script, args, settings, rehearsal }: Launch): string {
  const { readOnly, allowedCommands, externalTools } = settings;
  return sha256(canonicalJson([script.source, args, readOnly, allowedCommands, externalTools, rehearsal]));
}
