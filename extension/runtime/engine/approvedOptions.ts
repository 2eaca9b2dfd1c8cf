import { isJsonObject, type Json } from "../../base/json";
import { WorkflowError } from "../../protocol/errors";
import type { CommandCall, CommandWord } from "../../protocol/script";

const allows = (word: CommandWord | undefined, value: Json) => word && (!word.literal || word.text === value);

/** A cast or an alias can hide a `cwd` or an `env` from the compiler, and so from the user who approved the command. */
export function requireApprovedOptions(approved: CommandCall | undefined, options: Json | undefined): void {
  const { cwd = null, env } = isJsonObject(options) ? options : {};
  const isListed = ([name, value]: [string, Json]) =>
    approved?.env?.some((each) => (each.name ?? name) === name && allows(each.value, value));
  const hidden =
    (cwd !== null && !allows(approved?.cwd, cwd) && "cwd") ||
    (isJsonObject(env) && !Object.entries(env).every(isListed) && "env");
  if (!hidden) return;
  throw new WorkflowError(
    "DriverError",
    `This command's ${hidden} is not what was shown for approval. Write ${hidden} in the options of the call itself.`,
  );
}
