import { t } from "@vscode/l10n";
import type { RunnableScript } from "../protocol/script";
import { commandsOf } from "../wording/words";
import type { Project } from "./project";

/** A snippet that only reads needs no approval. */
export async function approveSnippet(
  project: Project,
  script: RunnableScript,
  signal?: AbortSignal,
): Promise<void> {
  project.requireTrust();
  const commands = commandsOf(script);
  if (commands.length === 0) return;
  const review = {
    title: t("A snippet to try"),
    action: t("Approve and Run"),
    source: script.source,
    commands,
  };
  await project.person.approveCode(review, signal);
}
