import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { idOf, type Need, needsOf, openHoles } from "../../protocol/state/selectors";
import type { Question } from "../../protocol/agentEvents";
import type { RunState } from "../../protocol/state/runState";
import { summarise } from "../../protocol/state/summary";
import type { Runs } from "../../runs/api";
import { command, notify } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { runTitle, askerOf } from "../../wording/runs";
import { announcePermission, askPermission } from "./permission";
import { pickAnswer } from "./questionPick";

/** More questions than this at once are left to the badge and the status bar. */
const QUESTIONS_ANNOUNCED = 3;

/** Puts subagents' questions and permission requests to the user. */
export class Prompts {
  /** By run, what was open at its last update. */
  readonly #announced = new Map<string, Set<string>>();
  #picking?: { runId: string; questionId: string; closer: vscode.CancellationTokenSource };

  /**
   * Announces what is new in a run that this window owns. Nothing here takes the focus, since the user may be
   * typing anywhere.
   */
  update(runs: Runs, state: RunState): void {
    this.closeIfAnswered(state);
    const announced = this.#announced.get(state.runId);
    const needs = needsOf(state);
    const openIds = [...needs.map(idOf), ...state.holes.map(({ holeId }) => holeId)];
    if (openIds.length > 0) this.#announced.set(state.runId, new Set(openIds));
    else this.#announced.delete(state.runId);
    for (const { holeId, name } of openHoles(state).filter((open) => !announced?.has(open.holeId))) {
      notify(
        "Information",
        t('{0} needs you to write its step "{1}".', runTitle(summarise(state)), oneLine(name)),
        {
          [t("Fill Hole")]: command("dwf.fillHole", state.runId, holeId),
        },
      );
    }
    for (const need of needs.filter((open) => !announced?.has(idOf(open)))) {
      if (!("questionId" in need)) announcePermission(runs, state, need);
      else if (this.#picking?.runId !== state.runId && state.questions.indexOf(need) < QUESTIONS_ANNOUNCED)
        notify("Information", t("{0} asks: {1}", askerOf(state, need.nodeId), oneLine(need.question)), {
          [t("Answer")]: command("dwf.answer", state.runId, need.questionId),
        });
    }
  }

  /** A question can be answered from another window or a terminal while its quick-pick is open. */
  closeIfAnswered({ runId, questions }: RunState): void {
    const picking = this.#picking;
    if (picking?.runId === runId && !questions.some(({ questionId }) => questionId === picking.questionId))
      picking.closer.cancel();
  }

  /** `state` must be live: after an answer, the run's next open question follows. */
  async ask(runs: Runs, state: RunState, need: Need): Promise<void> {
    const { runId } = state;
    if (!("questionId" in need)) {
      const decision = await askPermission(state, need);
      if (decision) await runs.control(runId, { kind: "permit", requestId: need.requestId, decision });
      return;
    }
    const answered = new Set<string>();
    for (
      let question: Question | undefined = need;
      question;
      question = state.questions.find((open) => !answered.has(open.questionId))
    ) {
      const { questionId } = question;
      const picking = (this.#picking = { runId, questionId, closer: new vscode.CancellationTokenSource() });
      const answer = await pickAnswer(state, question, picking.closer.token);
      if (this.#picking === picking) this.#picking = undefined;
      if (answer === undefined) return;
      answered.add(questionId);
      await runs.control(runId, { kind: "answer", questionId, answer });
      if (this.#picking) return;
    }
  }

  dispose(): void {
    this.#picking?.closer.cancel();
  }
}
