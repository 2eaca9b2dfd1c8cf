import { t } from "@vscode/l10n";
import { leftOverPaths, type RunState } from "../../extension/protocol/state/runState";
import { providerWaitOf } from "../../extension/protocol/state/summary";
import { plural, waitWords, withControlsShown } from "../../extension/wording/words";
import { Button, Notice } from "../components/controls";
import { send } from "../host";
import { stepTitle } from "./stepWords";
import { listed, withElements } from "../words";

const PROMPTS_SHOWN = 3;

/** What the user should know or do now. */
export function RunNotices({ state }: { state: RunState }) {
  // Several branches can wait at one hole, and one fill serves them all.
  const holes = [...new Map(state.holes.map((hole) => [hole.holeId, hole])).values()];
  const prompts = [
    ...state.questions.map(({ questionId, nodeId, question }) => ({
      id: questionId,
      nodeId,
      sentence: t("{0} asks: {1}"),
      type: "answer" as const,
      text: question,
      action: t("Answer"),
    })),
    ...holes.map(({ nodeId, holeId, prompt }) => ({
      id: holeId,
      nodeId,
      sentence: t("{0} is open: {1}"),
      type: "fillHole" as const,
      text: prompt ?? t("this branch waits until it is filled."),
      action: t("Fill"),
    })),
    ...state.permissionRequests.map(({ requestId, nodeId, subject }) => ({
      id: requestId,
      nodeId,
      sentence: t("{0} needs permission for: {1}"),
      type: "answer" as const,
      text: subject,
      action: t("Decide"),
    })),
  ];
  const asker = (nodeId: string) => {
    const step = state.steps[nodeId];
    return !step || step.input.kind === "question" ? t("The script") : stepTitle(step, state);
  };
  const leftOver = state.status === "running" || state.successor ? [] : leftOverPaths(state);
  const wait = providerWaitOf(state);
  const { error } = state;
  const line = error?.line;
  const revealLine = (line: number) =>
    send({ type: "reveal", range: { line, column: 1, endLine: line, endColumn: 1 } });
  return (
    <div class="notices">
      {prompts.slice(0, PROMPTS_SHOWN).map(({ id, nodeId, type, sentence, text, action }) => (
        <Notice
          key={id}
          kind="warning"
          actions={
            <Button look="primary" onClick={() => send({ type, id })}>
              {action}
            </Button>
          }
        >
          <div class="clamp">
            {withElements(sentence, <strong>{asker(nodeId)}</strong>, withControlsShown(text))}
          </div>
        </Notice>
      ))}
      {prompts.length > PROMPTS_SHOWN && (
        <p class="muted">{t("And {0} more after these.", prompts.length - PROMPTS_SHOWN)}</p>
      )}
      {wait && (
        <Notice kind="warning">
          <div class="clamp">{withControlsShown(waitWords(wait, Date.now()))}</div>
        </Notice>
      )}
      {state.stalled && (
        <Notice kind="warning">
          {t("Nothing has come from the model for a long time. The run is still trying.")}
        </Notice>
      )}
      {leftOver.length > 0 && (
        <Notice
          kind="warning"
          actions={<Button onClick={() => send({ type: "undo", paths: leftOver })}>{t("Undo them")}</Button>}
        >
          <div class="clamp">
            {t(
              "An earlier run's edits to {0} are still there, although this run never reached the steps that made them: {1}",
              plural(leftOver.length, "file"),
              listed(leftOver.slice(0, 20)),
            )}
          </div>
        </Notice>
      )}
      {error && (
        <Notice kind={state.status === "errored" ? "error" : "warning"}>
          <span class="verbatim">{error.message}</span>{" "}
          {line !== undefined && (
            <Button look="link" onClick={() => revealLine(line)}>
              {t("line {0}", line)}
            </Button>
          )}
        </Notice>
      )}
    </div>
  );
}
