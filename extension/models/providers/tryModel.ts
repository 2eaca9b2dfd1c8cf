import { t } from "@vscode/l10n";
import type { ModelPort } from "../../protocol/model";
import { formatDuration } from "../../wording/words";

/** A local server may have to load the model first. */
const TIMEOUT_MS = 120_000;

/** One small request, with a tool on offer since subagents need tools. Rejects with the cause if it fails. */
export async function tryModel(model: ModelPort, signal: AbortSignal): Promise<void> {
  const tool = {
    name: "ping",
    description: "Does nothing.",
    inputSchema: { type: "object", properties: {} },
  };
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const messages = [{ role: "user" as const, text: "Reply with the word OK." }];
    await model.send({ messages, tools: [tool] }, AbortSignal.any([signal, timeout]), () => {});
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Error(t("{0} has sent nothing for {1}.", model.name, formatDuration(TIMEOUT_MS)), {
      cause: error,
    });
  }
}
