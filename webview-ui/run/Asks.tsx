import { t } from "@vscode/l10n";
import { useMemo, useState } from "preact/hooks";
import type { StepId } from "../../extension/protocol/events";
import type { StepState, StepStatus } from "../../extension/protocol/state/runState";
import { formatDuration } from "../../extension/wording/words";
import { Button, Empty, Icon, Tag } from "../components/controls";
import { VirtualList } from "../components/VirtualList";
import type { Tile } from "../graph/diagram";
import { STATUS_LOOKS, STATUSES } from "../graph/progress";
import { oneLine } from "../../extension/wording/text";
import { AskDetail } from "./AskDetail";
import { stepTitle } from "../../extension/wording/runs";
import { stepIcon, stepStatusWords, spansOf, timeSpent } from "./stepWords";
import type { RunModel } from "./RunModel";

const TIMELINE_KEY: StepStatus[] = ["queued", "running", "waiting"];

function AskRow({ step, run }: { step: StepState; run: RunModel }) {
  const spans = spansOf(step, run);
  const whole = Math.max(1, run.elapsed);
  const percent = (ms: number) => `${(100 * ms) / whole}%`;
  const title = stepTitle(step, run.state);
  // A subagent with no name has its instructions as its title.
  const task =
    step.input.kind === "ask" && run.state.subagents[step.input.actorId]?.name && step.input.instructions;
  const worked = timeSpent(spans, "running");
  return (
    <>
      <Icon {...stepIcon(step)} />
      <span class="ellipsis grow" title={`${title}\n${stepStatusWords(step)}`}>
        {title}
        <span class="unseen">, {stepStatusWords(step)}, </span>
        {task && <span class="aside">{oneLine(task)}</span>}
      </span>
      <span class="timeline" aria-hidden="true">
        {spans.map(({ status, from, to }) => (
          <span
            class={`fill-${status}`}
            title={t("{0}: {1}", STATUS_LOOKS[status].word, formatDuration(to - from))}
            style={{ left: percent(from), width: percent(to - from) }}
          />
        ))}
      </span>
      <span class="duration">
        {step.reused ? <Tag>{t("reused")}</Tag> : worked > 0 && formatDuration(worked)}
      </span>
    </>
  );
}

interface AsksProps {
  run: RunModel;
  /** The tile chosen in the graph, whose asks alone are listed. */
  tile?: Tile;
  onClearTile: () => void;
  open?: StepId;
  onOpen: (nodeId: StepId | undefined) => void;
}

export function Asks({ run, tile, onClearTile, open, onOpen }: AsksProps) {
  const { state } = run;
  const [status, setStatus] = useState("");
  const [search, setSearch] = useState("");
  const stepIds = useMemo(() => {
    if (!tile && !status && !search) return state.stepIds;
    const words = search.toLowerCase();
    return state.stepIds.filter((nodeId) => {
      const listed = state.steps[nodeId]!;
      if ((status && listed.status !== status) || (tile && !run.isAt(tile, nodeId))) return false;
      return (
        !words ||
        `${stepTitle(listed, state)} ${listed.input.kind === "ask" ? listed.input.instructions : ""}`
          .toLowerCase()
          .includes(words)
      );
    });
  }, [state.seq, state.status, tile, status, search]);
  const opened = open === undefined ? undefined : state.steps[open];
  if (state.stepIds.length === 0)
    return (
      <Empty>{state.status === "running" ? t("Nothing has been asked yet.") : t("Nothing was asked.")}</Empty>
    );
  return (
    <div class="tab-panel" onKeyDown={({ key }) => key === "Escape" && onOpen(undefined)}>
      <div class="filters">
        <input
          aria-label={t("Filter asks")}
          placeholder={t("Filter")}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select
          aria-label={t("Status")}
          value={status}
          onInput={(event) => setStatus(event.currentTarget.value)}
        >
          <option value="">{t("any status")}</option>
          {STATUSES.map((each) => (
            <option value={each}>{STATUS_LOOKS[each].word}</option>
          ))}
        </select>
        <ul class="legend" aria-label={t("Timeline legend")}>
          {TIMELINE_KEY.map((each) => (
            <li>
              <span class={`swatch fill-${each}`} /> {STATUS_LOOKS[each].word}
            </li>
          ))}
        </ul>
      </div>
      {tile && (
        <p class="row filters">
          <span class="ellipsis">{t("Only {0}", tile.title)}</span>
          <Button look="link" onClick={onClearTile}>
            {t("Show all")}
          </Button>
        </p>
      )}
      {stepIds.length === 0 ? (
        <Empty>{t("No ask matches.")}</Empty>
      ) : (
        <VirtualList
          label={t("Asks")}
          length={stepIds.length}
          selected={opened ? stepIds.indexOf(opened.nodeId) : -1}
          onSelect={(at) => onOpen(stepIds[at])}
        >
          {(at) => <AskRow step={state.steps[stepIds[at]!]!} run={run} />}
        </VirtualList>
      )}
      {opened && <AskDetail key={opened.nodeId} step={opened} run={run} onClose={() => onOpen(undefined)} />}
    </div>
  );
}
