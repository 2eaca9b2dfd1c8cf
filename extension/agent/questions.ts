import type { Question } from "../protocol/agentEvents";
import { sha256 } from "../base/hash";
import { waitFor } from "../base/signals";
import type { ActiveAsk } from "./activeAsk";
import type { AgentDeps } from "./ports";

/** Where subagents and the script put questions to the user. */
export class Questions {
  readonly #earlierAnswers = new Map<string, string>();
  readonly #open = new Map<string, (answer: string) => void>();

  constructor(private readonly deps: Pick<AgentDeps, "runId" | "history" | "record">) {
    for (const event of deps.history) {
      if (event.type === "escalation-resolved") this.#earlierAnswers.set(event.questionId, event.answer);
    }
  }

  /** `ordinal` tells a step's questions apart, so that each has the same id after a resume. */
  async ask(
    active: ActiveAsk,
    ordinal: number,
    wording: Omit<Question, "questionId" | "nodeId">,
  ): Promise<string> {
    const { nodeId } = active;
    const digest = sha256(`${this.deps.runId} ${nodeId} ${ordinal}`);
    const questionId = `dwfq-${digest.slice(0, 12)}`;
    const earlier = this.#earlierAnswers.get(questionId);
    if (earlier !== undefined) return earlier;

    const answer = await waitFor<string>(active.stopWaiting, (resolve) => {
      this.#open.set(questionId, resolve);
      active.waiting("answer");
      active.record({ type: "escalation-raised", questionId, nodeId, ...wording });
    }).finally(() => this.#open.delete(questionId));
    active.executing();
    return answer;
  }

  answer(questionId: string, answer: string): boolean {
    const resolve = this.#open.get(questionId);
    if (!resolve) return false;
    this.#open.delete(questionId);
    this.deps.record({ type: "escalation-resolved", questionId, answer });
    resolve(answer);
    return true;
  }
}
