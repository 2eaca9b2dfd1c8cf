import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import type { RefusedAction } from "../protocol/agentEvents";
import { Refusal } from "../protocol/errors";
import { oneLine } from "./text";

/** What a subagent was not allowed to do. */
export function refusedWords({ action, verb, subject }: RefusedAction): string {
  const what = oneLine(subject, 160);
  if (action === "command") return t("run {0}", what);
  return verb === "write" ? t("write {0}", what) : t("read {0}", what);
}

/** An error as the editor shows it. */
export function plainWords(error: unknown): string {
  return (error instanceof Refusal && error.plain) || messageOf(error);
}
