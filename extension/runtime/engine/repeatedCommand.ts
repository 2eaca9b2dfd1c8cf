import { t } from "@vscode/l10n";
import type { AskResult } from "../../protocol/ask";
import type { StepId } from "../../protocol/events";
import { describeCall } from "../../wording/words";
import type { WorldCall } from "../../protocol/world";
import type { EnginePorts, Repeat } from "./ports";

/**
 * A command that an earlier run started may be a test or a publish, so it runs again only on the user's
 * word. Undefined once that is given; otherwise its old result, or a halt.
 */
export async function insteadOfRepeating(
  { nodeId, call, reason, choice, keep }: Repeat & { nodeId: StepId; call: WorldCall },
  ports: EnginePorts,
  signal: AbortSignal,
): Promise<AskResult | undefined> {
  if (choice === "run") return undefined;
  if (choice === "keep" && keep) return { kind: "settled", outcome: keep() };
  const context = t("An earlier run ran it, but its result cannot be reused: {0}.", reason);
  const halt: AskResult = { kind: "halted", reason: "command", message: `${describeCall(call)}\n${context}` };
  if (!ports.canPrompt) return halt;
  const [yes, no] = [t("Run it again"), keep ? t("Keep the old result") : t("Stop the run")];
  const question = t("Run this command again? {0}", describeCall(call));
  const reply = await ports.agents.askUser({ nodeId, question, context, suggestions: [yes, no] }, signal);
  if (reply.kind === "halted") return reply;
  const answer = reply.outcome.ok && typeof reply.outcome.value === "string" ? reply.outcome.value : "";
  if (answer === yes || /^(y|yes|run( it)?( again)?)$/i.test(answer)) return undefined;
  const keeps = answer === no || /^(n|no|keep\b.*)$/i.test(answer);
  return keeps && keep ? { kind: "settled", outcome: keep() } : halt;
}
