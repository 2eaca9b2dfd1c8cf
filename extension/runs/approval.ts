import { canonicalJson } from "../base/json";
import { sha256 } from "../base/hash";
import type { Launch } from "./api";

/** Binds a user's yes to the script, args and permissions that they saw. */
export function approvalHash({ script, args, settings, rehearsal }: Launch): string {
  const { readOnly, allowedCommands, externalTools } = settings;
  return sha256(canonicalJson([script.source, args, readOnly, allowedCommands, externalTools, rehearsal]));
}
