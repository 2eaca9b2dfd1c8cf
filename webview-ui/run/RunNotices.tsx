import { t } from "@vscode/l10n";
import { leftOversToOffer, openHoles } from "../../extension/protocol/state/selectors";
import { refusedWords } from "../../extension/wording/refusals";
import { askerOf } from "../../extension/wording/runs";
import { vanishedWork } from "../../extension/protocol/state/commandChanges";
import { uncheckpointedWords, vanishedWords } from "../../extension/wording/changes";
import { pathsOf, type RunState } from "../../extension/protocol/state/runState";
import { leftWorktrees } from "../../extension/protocol/state/worktrees";
import { providerWaitOf } from "../../extension/protocol/state/summary";
import { plural, waitWords, withControlsShown } from "../../extension/wording/words";
import { Button, Notice } from "../components/controls";
import { ForecastNotice, WithCode } from "../graph/ForecastNotice";
import type { ScriptIndex } from "../graph/ScriptIndex";
import { send } from "../host";
import { listed, withElements } from "../words";
import { WhenStopped } from "./Changes";

const PROMPTS_SHOWN = 3;

interface NoticesProps {
  state: RunState;
  index?: ScriptIndex;
  onShowWorktrees?: () => void;
}

/** What the user should know or do now. */
export function RunNotices({ state, index, onShowWorktrees }: NoticesProps) {
  const prompts = [
    ...state.questions.map(({ questionId, nodeId, question }) => ({
      id: questionId,
      who: askerOf(state, nodeId),
      sentence: t("{0} asks: {1}"),
      type: "answer" as const,
      text: question,
      action: t("Answer"),
    })),
    ...openHoles(state).map(({ name, holeId, prompt }) => ({
      id: holeId,
      who: name,
      sentence: t("{0} is open: {1}"),
      type: "fillHole" as const,
      text: prompt ?? t("this branch waits until it is filled."),
      action: t("Fill"),
    })),
    ...state.permissionRequests.map(({ requestId, nodeId, subject }) => ({
      id: requestId,
      who: askerOf(state, nodeId),
      sentence: t("{0} needs permission for: {1}"),
      type: "answer" as const,
      text: subject,
      action: t("Decide"),
    })),
  ];

  const leftOver = leftOversToOffer(state);
  const vanished = vanishedWork(state);
  const unmerged = state.status === "running" ? 0 : leftWorktrees(state).length;
  const wait = providerWaitOf(state);
  const { error } = state;
  const line = error?.line;
  const revealLine = (line: number) =>
    send({ type: "reveal", range: { line, column: 1, endLine: line, endColumn: 1 } });
  return (
    <div class="notices">
      {prompts.slice(0, PROMPTS_SHOWN).map(({ id, who, type, sentence, text, action }) => (
        <Notice
          key={id}
          kind="warning"
          actions={
            <Button look="primary" onClick={() => send({ type, id })}>
              {action}
            </Button>
          }
        >
          <div class="clamp">{withElements(sentence, <strong>{who}</strong>, withControlsShown(text))}</div>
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
      {vanished.length > 0 && (
        <Notice
          kind="warning"
          actions={
            <WhenStopped
              running={state.status === "running"}
              onClick={() => send({ type: "undo", paths: pathsOf(vanished), commands: true })}
            >
              {t("Restore")}
            </WhenStopped>
          }
        >
          <div class="clamp">{withControlsShown(vanishedWords(vanished))}</div>
        </Notice>
      )}
      {state.uncheckpointed && <Notice kind="warning">{uncheckpointedWords()}</Notice>}
      {state.refused.length > 0 && (
        <Notice kind="warning">
          <div class="clamp">
            {t(
              "Subagents were not allowed to: {0}",
              withControlsShown(listed(state.refused.map(refusedWords))),
            )}
          </div>
        </Notice>
      )}
      {unmerged > 0 && onShowWorktrees && (
        <Notice kind="info" actions={<Button onClick={onShowWorktrees}>{t("Show")}</Button>}>
          {t("The changes in {0} were not merged.", plural(unmerged, "worktree"))}
        </Notice>
      )}
      {leftOver.length > 0 && (
        <Notice
          kind="warning"
          actions={
            <Button onClick={() => send({ type: "undo", paths: leftOver, leftOver: true })}>
              {t("Undo them")}
            </Button>
          }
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
          <span class="verbatim">{state.forecast ? <WithCode text={error.message} /> : error.message}</span>{" "}
          {line !== undefined && (
            <Button look="link" onClick={() => revealLine(line)}>
              {t("line {0}", line)}
            </Button>
          )}
        </Notice>
      )}
      {state.forecast && <ForecastNotice forecast={state.forecast} index={index} budget={state.settings} />}
    </div>
  );
}
