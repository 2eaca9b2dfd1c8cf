import type { AgentEvent } from "../protocol/agentEvents";
import type { AskResult } from "../protocol/ask";
import { errorData } from "../protocol/errors";
import type { EventBody, Outcome } from "../protocol/events";
import type { ModelPort } from "../protocol/model";
import { Conversation } from "./conversation/conversation";
import { abortable } from "../base/signals";
import { Job } from "./activeAsk";
import { type Services, workOn } from "./loop";
import { PermissionDesk } from "./permissions/permissionPrompts";
import type { Crew, CrewDeps } from "./ports";
import { projectInstructions } from "./conversation/projectInstructions";
import { QuestionDesk } from "./questions";
import { haltFor, Requester } from "./requests/requester";
import { StallWatch } from "./requests/stallWatch";

export type { Crew, CrewDeps };

export function createCrew(deps: CrewDeps): Crew {
  const halt = new AbortController();
  const conversations = new Map<string, Conversation>();
  const jobs = new Map<string, { job: Job; stopper: AbortController }>();
  const models = new Map<string, Promise<ModelPort>>();
  const stallWatch = new StallWatch(
    (silentMs) => deps.record({ type: "run-stalled", silentMs }),
    deps.stallNoticeMs,
  );
  let instructions: Promise<string> | undefined;

  const services: Services = {
    deps,
    requester: new Requester(deps, halt, () => stallWatch.progress()),
    permissions: new PermissionDesk(deps),
    questions: new QuestionDesk(deps),
    // Read once, so that an edit in mid-run does not change the cached prefix of every conversation.
    projectInstructions: () => (instructions ??= projectInstructions(deps.world)),
    openModel(id) {
      const model = models.get(id) ?? deps.models.open(id);
      models.set(id, model);
      return model;
    },
  };

  function conversationOf(actorId: string): Conversation {
    const conversation = conversations.get(actorId) ?? new Conversation();
    conversations.set(actorId, conversation);
    return conversation;
  }

  function recall(events: Iterable<EventBody>): void {
    for (const event of events) {
      if (event.type === "node-progress") conversationOf(event.actorId).apply(event.nodeId, event.entry);
    }
  }

  function record(event: AgentEvent): void {
    if (event.type === "node-progress") stallWatch.progress();
    deps.record(event);
  }

  async function attend(
    nodeId: string,
    signal: AbortSignal,
    work: (job: Job) => Promise<Outcome>,
  ): Promise<AskResult> {
    const stopper = new AbortController();
    const job = new Job(nodeId, AbortSignal.any([signal, stopper.signal]), halt.signal, record);
    jobs.set(nodeId, { job, stopper });
    stallWatch.start();
    try {
      return { kind: "settled", outcome: await abortable(job.stop, () => work(job)) };
    } catch (error) {
      job.stop.throwIfAborted();
      const cause = haltFor(error);
      if (!cause) return { kind: "settled", outcome: { ok: false, error: errorData(error) } };
      halt.abort(cause);
      // The first cause is the run's, whatever this ask met afterwards.
      const { reason, message } = halt.signal.reason as typeof cause;
      return { kind: "halted", reason, message };
    } finally {
      jobs.delete(nodeId);
      if (jobs.size === 0) stallWatch.stop();
    }
  }

  recall(deps.history);
  return {
    recall,
    answer: (ask, signal) =>
      attend(ask.nodeId, signal, (job) => workOn(ask, job, conversationOf(ask.actor.actorId), services)),
    askUser: ({ nodeId, ...wording }, signal) =>
      attend(nodeId, signal, async (job) => ({
        ok: true,
        value: await services.questions.ask(job, 0, wording),
      })),
    answerQuestion: (questionId, text) => services.questions.answer(questionId, text),
    permit: (requestId, decision) => services.permissions.permit(requestId, decision),
    retryAsk(nodeId) {
      const retry = jobs.get(nodeId)?.job.retry;
      retry?.();
      return retry !== undefined;
    },
    dispose() {
      for (const { stopper } of jobs.values()) stopper.abort();
      stallWatch.stop();
    },
  };
}
