import type { ComponentChildren } from "preact";
import type { RunAction } from "../../extension/protocol/panels";
import type { RunState } from "../../extension/protocol/runState";
import { summarise } from "../../extension/protocol/summary";
import { formatCount, formatDuration, statusWords } from "../../extension/protocol/wording";
import { Button, Icon, Notice, Tag } from "../components/controls";
import { StatusBar } from "../graph/CardView";
import { countsInWords } from "../graph/progress";
import { send } from "../host";
import { nodeTitle, tokenCount } from "./nodeWords";
import type { RunModel } from "./RunModel";

const PROMPTS_SHOWN = 3;
const RUN_LOOKS = {
  running: { name: "play-circle", tone: "running" },
  completed: { name: "pass-filled", tone: "completed" },
  errored: { name: "error", tone: "failed" },
  stopped: { name: "stop-circle", tone: "waiting" },
};

const act = (action: RunAction) => () => send({ type: "runAction", action });

function Meter({ label, figure, children }: { label: string; figure: string; children: ComponentChildren }) {
  return (
    <div class="meter">
      <div class="row">
        <span class="muted">{label}</span>
        <strong>{figure}</strong>
      </div>
      {children}
    </div>
  );
}

function Spend({
  label,
  shown,
  used,
  budget,
}: {
  label: string;
  shown: string;
  used: number;
  budget: number;
}) {
  const share = Math.min(1, used / budget);
  return (
    <Meter label={label} figure={`${shown} of ${formatCount(budget)}`}>
      <span
        class="status-bar"
        role="meter"
        aria-label={`${label} against the budget`}
        aria-valuenow={Math.min(used, budget)}
        aria-valuemin={0}
        aria-valuemax={budget}
      >
        <span class={share >= 0.8 ? "fill-warning" : "fill-running"} style={{ width: `${share * 100}%` }} />
      </span>
    </Meter>
  );
}

export function RunHeader({ run }: { run: RunModel }) {
  const { state } = run;
  const { status, reason, usage, settings } = state;
  const summary = summarise(state);
  const { done, total, failed } = summary.asks;
  const resumable = status === "stopped" && reason !== "superseded";
  return (
    <header>
      <div class="page-header">
        <div class="grow">
          <h1>
            {summary.name} {summary.rehearsal && <Tag tone="warning">Rehearsal</Tag>}
          </h1>
          <p class="row muted">
            <Icon {...RUN_LOOKS[status]} />
            <span>
              <span role="status" class="run-status">
                {statusWords(summary)}
                {status === "running" && state.phase && ` · ${state.phase}`}
              </span>
              {` · ${formatDuration(run.elapsed)}`}
            </span>
          </p>
        </div>
        <div class="actions">
          {status === "running" && (
            <Button icon="debug-stop" onClick={act("stopRun")}>
              Stop run
            </Button>
          )}
          {resumable && (
            <Button
              look="primary"
              icon="debug-continue"
              onClick={act(reason === "budget" ? "raiseBudget" : "resumeRun")}
            >
              {reason === "budget" ? "Raise budget and resume" : "Resume"}
            </Button>
          )}
        </div>
      </div>
      <div class="meters">
        <Meter
          label="Asks"
          figure={`${formatCount(done)} of ${formatCount(total)}${failed > 0 ? `, ${formatCount(failed)} failed` : ""}`}
        >
          <div title={countsInWords(state.asks)}>
            <StatusBar counts={state.asks} />
          </div>
        </Meter>
        {!summary.rehearsal && (
          <>
            <Spend
              label="Requests"
              shown={formatCount(usage.requests)}
              used={usage.requests}
              budget={settings.maxRequests}
            />
            <Spend label="Tokens" shown={tokenCount(usage)} used={usage.tokens} budget={settings.maxTokens} />
          </>
        )}
      </div>
    </header>
  );
}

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
