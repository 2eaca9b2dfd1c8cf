// Runs inside the vm context, so every object that a script touches belongs to the script's realm.
// Only lines of JSON cross to the child's own realm.
import type { ErrorData } from "../../../protocol/errors";
import type { StepId, Outcome } from "../../../protocol/events";
import type { Json } from "../../../base/json";
import type { SiteId } from "../../../protocol/script";
import type { AskHints, CallScope, Delivery, ScriptMessage, ScriptStart } from "../../../protocol/wire";
import { meterBuffers } from "./buffers";
import { waitingChannels } from "./channel";
import { banNondeterminism } from "./determinism";
import { describeThrown, scriptError } from "./errors";
import { provideGrouping } from "./grouping";
import { createHost, type EngineLink } from "./host";

export interface RunningScript {
  deliver(line: string): void;
  /** Call once microtasks have drained. If the script is over, sends its ending and returns true. */
  concludeIfOver(unhandledRejections: Iterable<unknown>): boolean;
}

// Taken now, since a script may replace them.
const { parse, stringify } = JSON;

export function startScript(
  script: (host: unknown) => Promise<unknown>,
  startLine: string,
  writeLine: (line: string, urgent: boolean) => void,
  checkMemory: () => void,
): RunningScript {
  const start = parse(startLine) as ScriptStart;
  const ordinals = new Map<SiteId, number>();
  const pending = new Map<StepId, (outcome: Outcome) => void>();
  let delivered = 0;
  let { budget } = start;
  /** How many asks, one after another, led to the code that is running now. */
  let depth = 0;
  let ending: ScriptMessage | undefined;

  const failure = (error: ErrorData): ScriptMessage => ({ type: "failed", error });
  const thrown = (error: unknown) => failure(describeThrown(error, start));

  const nextStepId = (siteId: SiteId) => `${siteId}@${(ordinals.get(siteId) ?? 0) + 1}`;

  /** `own` is for a part of the script that has a phase of its own. */
  const linkFor = (own?: CallScope): EngineLink => ({
    nextStepId,
    announce(message) {
      if (own && message.type === "phase") own.phase = message.name;
      else writeLine(stringify(message), true);
    },
    tell,
    request: (siteId, args) => request(siteId, args, depth, own),
    ask: (siteId, args, mentions) =>
      request(siteId, args, depth + 1, {
        ...own,
        depth,
        mentions: mentions.length > 0 ? mentions : undefined,
      }),
    apart: (phase = own?.phase) => linkFor({ phase }),
    budget: () => budget!,
    describe(error) {
      const { line, message } = describeThrown(error, start);
      return line ? `${message} (line ${line})` : message;
    },
  });

  function tell(siteId: SiteId, args: unknown[], hints?: AskHints & CallScope): StepId {
    const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
    // Before counting: arguments that are not JSON throw, and the engine never hears of the call.
    writeLine(stringify({ type: "call", siteId, args: given, ...hints }), false);
    const nodeId = nextStepId(siteId);
    ordinals.set(siteId, (ordinals.get(siteId) ?? 0) + 1);
    return nodeId;
  }

  function request(siteId: SiteId, args: unknown[], depthAfter: number, hints?: AskHints & CallScope) {
    return new Promise((resolve, reject) => {
      pending.set(tell(siteId, args, hints), (outcome) => {
        depth = depthAfter;
        if (outcome.ok) resolve(outcome.value);
        else reject(scriptError(outcome.error));
      });
    });
  }

  function conclusion(unhandledRejections: Iterable<unknown>): ScriptMessage | undefined {
    if (ending?.type === "failed") return ending;
    if (!ending && pending.size > 0) return undefined;
    // Until now, the script could still have awaited it.
    for (const reason of unhandledRejections) return thrown(reason);
    return ending ?? failure(stallError());
  }

  banNondeterminism();
  provideGrouping();
  meterBuffers(checkMemory);
  script(createHost(linkFor(), start)).then(
    (value) => (ending ??= { type: "returned", value: value as Json }),
    (error) => (ending ??= thrown(error)),
  );

  return {
    deliver(line) {
      const { nodeId, outcome, budget: now } = parse(line) as Delivery;
      budget = now;
      delivered++;
      const settle = pending.get(nodeId);
      pending.delete(nodeId);
      if (settle) return settle(outcome);
      const message = `The journal's next result is for ${nodeId}, but the script did not reach that step this time.`;
      ending ??= failure({ code: "InputHashMismatch", message });
    },
    concludeIfOver(unhandledRejections) {
      const message = conclusion(unhandledRejections);
      if (message) writeLine(encodeEnding(message), true);
      else if (start.reportIdle) writeLine(stringify({ type: "idle", delivered }), false);
      return message !== undefined;
    },
  };
}

/** JSON would make `{}` of these, and lose a result that was paid for or the cause of a failure. */
function keepContents(_key: string, value: unknown): unknown {
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof Set) return [...(value as Set<unknown>)];
  if (!(value instanceof Map)) return value;
  const entries = [...(value as Map<unknown, unknown>)];
  return entries.every(([key]) => typeof key === "string") ? Object.fromEntries(entries) : entries;
}

function encodeEnding(ending: ScriptMessage): string {
  try {
    return stringify(ending, keepContents);
  } catch (error) {
    const message = `The script's return value cannot be stored as JSON: ${String(error)}`;
    return stringify({ type: "failed", error: { code: "DriverError", message } });
  }
}

function stallError(): ErrorData {
  const channels = waitingChannels();
  if (channels.length === 0) {
    return { code: "ScriptStalled", message: "The script waits on a promise that nothing will ever settle." };
  }
  return {
    code: "ChannelDeadlock",
    message: `Nothing is left to send on ${channels.join(", ")}. Call close() once the last item is sent.`,
  };
}
