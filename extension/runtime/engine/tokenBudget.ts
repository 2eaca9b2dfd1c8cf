import type { RunEvent, TokenBudget } from "../../protocol/events";
import { DEFAULT_SETTINGS, type RunSettings } from "../../protocol/settings";
import type { RunState } from "../../protocol/state/runState";
import { noUsage, tokensAgainstBudget } from "../../protocol/usage";

/** So that a rehearsal of a loop that runs until its budget is spent comes to an end. */
const TOKENS_PER_REHEARSED_ASK = 5000;

/** The engine's `budget`. A resume may raise the limit, but the script must start again as it first did. */
export function budgetOf(state: RunState, history: readonly RunEvent[]) {
  const { script, rehearsal } = state.origin!;
  if (!script.readsBudget) return undefined;
  const { settings } = history.find((event) => event.type === "run-started") ?? state;
  function usage() {
    const tokens = state.asks.completed * TOKENS_PER_REHEARSED_ASK;
    return rehearsal ? { ...noUsage(), tokens, outputTokens: tokens } : state.usage;
  }
  return { first: tokenBudget(settings), now: () => tokenBudget(state.settings, usage()) };
}

/**
 * The budget as a script reads it, in output tokens. The run's limit counts input too, so input comes off the
 * total. A script that stops when little remains then ends by itself, before the limit stops its run.
 */
function tokenBudget({ maxTokens }: RunSettings, usage = noUsage()): TokenBudget {
  const spent = usage.outputTokens ?? 0;
  const left = Math.max(0, maxTokens - tokensAgainstBudget(usage));
  return { total: maxTokens === DEFAULT_SETTINGS.maxTokens ? null : spent + left, spent };
}
