import { t } from "@vscode/l10n";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { StepId, Outcome, RunEvent } from "../../extension/protocol/events";
import { isJsonObject, type Json } from "../../extension/base/json";
import type { StepState, StepStatus } from "../../extension/protocol/state/runState";
import { formatCaching, formatCost, formatDuration, plural } from "../../extension/wording/words";
import { Button, Icon, IconButton, Notice, Section } from "../components/controls";
import { Preformatted } from "../components/Markdown";
import { Disclosure } from "../components/paging";
import { Value } from "../components/Value";
import { send, useMessage } from "../host";
import { stepTitle } from "../../extension/wording/runs";
import { stepIcon, stepStatusWords, spansOf, timeSpent, tokenWords } from "./stepWords";
import type { RunModel } from "./RunModel";
import { Transcript, Violations } from "./Transcript";
import { reuseWords } from "../../extension/wording/reuse";
import { canAskAgain } from "../../extension/protocol/state/selectors";

function useStepEvents(nodeId: StepId): RunEvent[] {
  const [events, setEvents] = useState<RunEvent[]>([]);
  useMessage("events", ({ open: more }) => {
    if (more?.nodeId === nodeId) setEvents((known) => [...known.slice(0, more.from), ...more.events]);
  });
  useLayoutEffect(() => {
    send({ type: "openNode", nodeId });
    return () => send({ type: "openNode" });
  }, [nodeId]);
  return events;
}

function costOf(step: StepState, run: RunModel): string[] {
  const spans = spansOf(step, run);
  const longerThan = (least: number, status: StepStatus, words: (time: string) => string) => {
    const ms = timeSpent(spans, status);
    return ms >= least && words(formatDuration(ms));
  };
  const times = [
    longerThan(100, "queued", (time) => t("{time} queued", { time })),
    longerThan(100, "waiting", (time) => t("{time} waiting", { time })),
    longerThan(1, "running", (time) => t("{time} working", { time })),
  ];
  const { usage, model, repairs, phase } = step;
  const spend =
    usage.requests > 0
      ? [plural(usage.requests, "request"), tokenWords(usage), formatCost(usage), formatCaching(usage), model]
      : [];
  return [
    step.status !== "queued" && step.status !== "running" && stepStatusWords(step),
    reuseWords(step),
    phase,
    ...times,
    ...spend,
    repairs > 0 && plural(repairs, "repair"),
  ].filter((fact) => typeof fact === "string");
}

function Output({ title, text }: { title: string; text: Json | undefined }) {
  if (typeof text !== "string" || text.trim() === "") return null;
  return (
    <Section title={title}>
      <Preformatted text={text} />
    </Section>
  );
}

function Result({ outcome, isCommand }: { outcome: Outcome; isCommand: boolean }) {
  if (outcome.ok && isCommand && isJsonObject(outcome.value))
    return (
      <>
        <Output title={t("Output")} text={outcome.value.stdout} />
        <Output title={t("Error output")} text={outcome.value.stderr} />
      </>
    );
  if (outcome.ok)
    return (
      <Section title={t("Result")}>
        {outcome.value === undefined ? t("Nothing") : <Value value={outcome.value} />}
      </Section>
    );
  const { code, message, violations } = outcome.error;
  return (
    <Notice kind="error">
      <strong>{code}</strong> <span class="verbatim">{message}</span>
      {violations && <Violations violations={violations} />}
    </Notice>
  );
}

export function AskDetail({ step, run, onClose }: { step: StepState; run: RunModel; onClose: () => void }) {
  const { nodeId, input } = step;
  const events = useStepEvents(nodeId);
  const system = input.kind === "ask" ? run.state.subagents[input.actorId]?.persona.system : undefined;
  const body = useMemo(() => {
    const whole = events.find((event) => event.type === "node-queued")?.input;
    const outcome = events.findLast((event) => event.type === "node-settled")?.outcome;
    const instructions =
      whole?.kind === "ask" ? whole.instructions : whole?.kind === "hole" ? whole.prompt : undefined;
    return (
      <>
        {outcome && (
          <Result outcome={outcome} isCommand={input.kind === "world" && input.call.op === "run"} />
        )}
        {instructions !== undefined && (
          <Section title={t("Instructions")}>
            <Value value={instructions} depth={1} />
            {system && (
              <Disclosure summary={t("Persona")}>
                <Preformatted text={system} />
              </Disclosure>
            )}
          </Section>
        )}
        <Transcript events={events} />
      </>
    );
  }, [events, system]);
  const controllable = input.kind === "ask" && run.state.status === "running" && !step.outcome;
  return (
    <section class="detail" aria-label={t("Open ask")}>
      <div class="detail-header">
        <div class="row">
          <Icon {...stepIcon(step)} />
          <strong class="grow clamp">{stepTitle(step, run.state)}</strong>
          {controllable && (
            <>
              <Button
                icon="debug-stop"
                title={t("Fail this ask. The script carries on if it catches the error.")}
                onClick={() => send({ type: "askAction", action: "stopAsk", nodeId })}
              >
                {t("Stop")}
              </Button>
              <Button
                icon="debug-restart"
                title={t("Give up on the model's reply, and send the request again")}
                disabled={step.status !== "running" && step.waitingFor !== "provider"}
                onClick={() => send({ type: "askAction", action: "retryAsk", nodeId })}
              >
                {t("Retry")}
              </Button>
            </>
          )}
          {canAskAgain(run.state, step) && (
            <Button
              icon="refresh"
              title={
                input.kind === "ask"
                  ? t("Pay for a new answer, and redo what depends on it")
                  : t("Give another answer, and redo what depends on it")
              }
              onClick={() => send({ type: "askAgain", nodeId })}
            >
              {t("Ask again")}
            </Button>
          )}
          <IconButton icon="close" label={t("Close ask")} onClick={onClose} />
        </div>
        <p class="muted">
          {costOf(step, run).map((fact, at) => [at > 0 && " · ", <span class="fact">{fact}</span>])}
        </p>
      </div>
      <div class="scroll" role="group" aria-label={t("Result, instructions and transcript")} tabIndex={0}>
        {body}
      </div>
    </section>
  );
}
