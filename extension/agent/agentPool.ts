import type { AgentEvent } from "../protocol/agentEvents";
import type { Ask, AskResult } from "../protocol/ask";
import { errorData, WorkflowError } from "../protocol/errors";
import type { EventBody, Outcome } from "../protocol/events";
import type { ModelPort } from "../protocol/model";
import { IdleTranscripts } from "./conversation/idleTranscripts";
import { ProviderCache } from "./conversation/providerCache";
import { ReplyDiscarded, Transcript } from "./conversation/transcript";
import { abortable } from "../base/signals";
import { ActiveAsk, Halt } from "./activeAsk";
import { formatDuration } from "../wording/words";
import { AskClock } from "./askClock";
import { type Services, workOn } from "./loop";
import { PermissionPrompts, PermissionRefused } from "./permissions/permissionPrompts";
import type { AgentPool, AgentDeps } from "./ports";
import { Questions } from "./questions";
import { withSecretsFiltered } from "./secretFilter";
import { haltFor, Requester } from "./requests/requester";
import { StallWatch } from "./requests/stallWatch";
import { StorageFailure } from "../workspace/failures";

export type { AgentPool, AgentDeps };

export function createAgentPool(deps: AgentDeps): AgentPool {
  const halt = new AbortController();
  const transcripts = new Map<string, Transcript>();
  const idle = new IdleTranscripts(deps.blobs);
  const activeAsks = new Map<string, { active: ActiveAsk; stopper: AbortController }>();
  const catalog = withSecretsFiltered(deps.models, deps.world);
  const models = new Map<string, Promise<ModelPort>>();
  const stallWatch = new StallWatch(
    (silentMs) => deps.record({ type: "run-stalled", silentMs }),
    deps.stallNoticeMs,
  );

  const services: Services = {
    deps,
    requester: new Requester(deps, halt, () => stallWatch.progress()),
    permissions: new PermissionPrompts(deps),
    questions: new Questions(deps),
    providerCache: new ProviderCache(() => activeAsks.size),
    openModel(id) {
      const model = models.get(id) ?? catalog.open(id);
      models.set(id, model);
      return model;
    },
  };

  function transcriptOf(actorId: string): Transcript {
    let transcript = transcripts.get(actorId);
    if (transcript) return transcript;
    transcript = new Transcript();
    for (const { nodeId, entry } of deps.reusedEntries?.(actorId) ?? []) transcript.recall(nodeId, entry);
    transcripts.set(actorId, transcript);
    return transcript;
  }

  /** After a discarded reply the ask starts again from what is journalled, just as it does after a resume. */
  async function workUntilGenuine(ask: Ask, active: ActiveAsk): Promise<Outcome> {
    const { actorId } = ask.subagent;
    const world = await deps.worldOf?.(ask).catch((error: unknown) => {
      throw error instanceof StorageFailure ? new Halt("interrupted", error.message) : error;
    });
    const own = world ? { ...services, deps: { ...deps, world } } : services;
    for (;;) {
      const transcript = transcriptOf(actorId).open(active, actorId);
      try {
        return await workOn(ask, active, transcript, own).finally(() => transcript.confirm());
      } catch (error) {
        if (!(error instanceof ReplyDiscarded)) throw error;
      }
    }
  }

  function recall(events: Iterable<EventBody>): void {
    for (const event of events) {
      if (event.type === "node-progress") transcriptOf(event.actorId).recall(event.nodeId, event.entry);
    }
  }

  function record(event: AgentEvent): void {
    if (event.type === "node-progress") stallWatch.progress();
    deps.record(event);
  }

  async function attend(
    { nodeId, timeoutMs }: Pick<Ask, "nodeId" | "timeoutMs">,
    signal: AbortSignal,
    work: (active: ActiveAsk) => Promise<Outcome>,
  ): Promise<AskResult> {
    const stopper = new AbortController();
    const clock = new AskClock(timeoutMs, () => stopper.abort(timedOut(timeoutMs!)));
    const active = new ActiveAsk(
      nodeId,
      AbortSignal.any([signal, stopper.signal]),
      halt.signal,
      record,
      clock,
    );
    activeAsks.set(nodeId, { active, stopper });
    stallWatch.start();
    try {
      return { kind: "settled", outcome: await abortable(active.stop, () => work(active)) };
    } catch (error) {
      const hasTimedOut = !signal.aborted && stopper.signal.reason instanceof WorkflowError;
      if (!hasTimedOut) active.stop.throwIfAborted();
      const cause = haltFor(error);
      if (!cause) return { kind: "settled", outcome: { ok: false, error: errorData(error) } };
      halt.abort(cause);
      // The first cause is the run's, whatever this ask met afterwards.
      const { reason, message } = halt.signal.reason as typeof cause;
      return { kind: "halted", reason, message };
    } finally {
      activeAsks.delete(nodeId);
      if (activeAsks.size === 0) stallWatch.stop();
    }
  }

  recall(deps.history);
  return {
    answer: (ask, signal) =>
      attend(ask, signal, (active) =>
        idle.whileInUse(transcriptOf(ask.subagent.actorId), () => workUntilGenuine(ask, active)),
      ),
    askUser: ({ nodeId, ordinal = 0, ...wording }, signal) =>
      attend({ nodeId }, signal, async (active) => ({
        ok: true,
        value: await services.questions.ask(active, ordinal, wording),
      })),
    answerQuestion: (questionId, text) => services.questions.answer(questionId, text),
    permit: (requestId, decision) => services.permissions.permit(requestId, decision),
    async isPermitted(nodeId, need, signal) {
      try {
        await services.permissions.require(new ActiveAsk(nodeId, signal, signal, record), need);
        return true;
      } catch (error) {
        if (error instanceof PermissionRefused) return false;
        throw error;
      }
    },
    retryAsk(nodeId) {
      const retry = activeAsks.get(nodeId)?.active.retry;
      retry?.();
      return retry !== undefined;
    },
    dispose() {
      for (const { stopper } of activeAsks.values()) stopper.abort();
      stallWatch.stop();
    },
  };
}

function timedOut(timeoutMs: number): WorkflowError {
  return new WorkflowError("Timeout", `The ask passed its time limit of ${formatDuration(timeoutMs)}.`);
}
