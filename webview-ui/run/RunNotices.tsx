import { leftOverPaths, type RunState } from "../../extension/protocol/runState";
import { plural } from "../../extension/protocol/wording";
import { Button, Notice } from "../components/controls";
import { send } from "../host";
import { nodeTitle } from "./nodeWords";

const PROMPTS_SHOWN = 3;

/** What the user should know or do now. */
export function RunNotices({ state }: { state: RunState }) {
  const prompts = [
    ...state.questions.map(({ questionId, nodeId, question }) => ({
      id: questionId,
      nodeId,
      verb: "asks",
      text: question,
      action: "Answer",
    })),
    ...state.holes.map(({ nodeId, holeId, prompt }) => ({
      id: holeId,
      nodeId,
      verb: "is open",
      text: prompt ?? "this branch waits until it is filled.",
      action: "Fill",
    })),
    ...state.permissionRequests.map(({ requestId, nodeId, subject }) => ({
      id: requestId,
      nodeId,
      verb: "needs permission for",
      text: subject,
      action: "Decide",
    })),
  ];
  const asker = (nodeId: string) => {
    const node = state.nodes[nodeId];
    return !node || node.input.kind === "question" ? "The script" : nodeTitle(node, state);
  };
  const leftOver = state.status === "running" || state.successor ? [] : leftOverPaths(state);
  const { error } = state;
  const line = error?.line;
  const revealLine = (line: number) =>
    send({ type: "reveal", range: { line, column: 1, endLine: line, endColumn: 1 } });
  return (
    <div class="notices">
      {prompts.slice(0, PROMPTS_SHOWN).map(({ id, nodeId, verb, text, action }) => (
        <Notice
          key={id}
          kind="warning"
          actions={
            <Button
              look="primary"
              onClick={() => send({ type: action === "Fill" ? "fillHole" : "answer", id })}
            >
              {action}
            </Button>
          }
        >
          <div class="clamp">
            <strong>{asker(nodeId)}</strong> {verb}: {text}
          </div>
        </Notice>
      ))}
      {prompts.length > PROMPTS_SHOWN && (
        <p class="muted">And {prompts.length - PROMPTS_SHOWN} more after these.</p>
      )}
      {state.stalled && (
        <Notice kind="warning">
          Nothing has come from the model for a long time. The run is still trying.
        </Notice>
      )}
      {leftOver.length > 0 && (
        <Notice
          kind="warning"
          actions={<Button onClick={() => send({ type: "undo", paths: leftOver })}>Undo them</Button>}
        >
          <div class="clamp">
            An earlier run's edits to {plural(leftOver.length, "file")} are still there, although this run
            never reached the steps that made them: {leftOver.slice(0, 20).join(", ")}
          </div>
        </Notice>
      )}
      {error && (
        <Notice kind={state.status === "errored" ? "error" : "warning"}>
          <span class="verbatim">{error.message}</span>{" "}
          {line !== undefined && (
            <Button look="link" onClick={() => revealLine(line)}>
              line {line}
            </Button>
          )}
        </Notice>
      )}
    </div>
  );
}
