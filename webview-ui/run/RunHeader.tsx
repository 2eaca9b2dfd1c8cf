import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { hasEnded } from "../../extension/protocol/state/selectors";
import { type RunState, totalOf } from "../../extension/protocol/state/runState";
import { type RunSummary, summarise } from "../../extension/protocol/state/summary";
import { tokensAgainstBudget } from "../../extension/protocol/usage";
import {
  formatCaching,
  formatCost,
  formatCount,
  formatDuration,
  formatMoney,
  formatUsage,
  plural,
  statusWords,
} from "../../extension/wording/words";
import { Button, Icon, Tag } from "../components/controls";
import { StatusBar } from "../graph/TileView";
import { countsInWords } from "../graph/progress";
import { send } from "../host";
import { tokenCount, tokenWords } from "./stepWords";
import { RunActions } from "./RunActions";
import type { RunModel } from "./RunModel";
import { savingWords } from "../../extension/wording/reuse";

const RUN_LOOKS = {
  running: { name: "play-circle", tone: "running" },
  completed: { name: "pass-filled", tone: "completed" },
  errored: { name: "error", tone: "failed" },
  stopped: { name: "stop-circle", tone: "waiting" },
};

function lookOf({ status, needsYou, heldUp, asks }: RunSummary) {
  if (needsYou > 0) return { name: "bell-dot", tone: "waiting" };
  if (heldUp) return { name: "watch", tone: "waiting" };
  return status === "completed" && asks.failed > 0 ? { name: "warning", tone: "warning" } : RUN_LOOKS[status];
}

function Meter({
  label,
  figure,
  hint,
  children,
}: {
  label: string;
  figure: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    <div class="meter" title={hint}>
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
  figure,
  hint,
  used,
  budget,
}: {
  label: string;
  figure: string;
  hint?: string;
  used: number;
  budget: number;
}) {
  const share = Math.min(1, used / budget);
  return (
    <Meter label={label} figure={figure} hint={hint}>
      <span
        class="status-bar"
        role="meter"
        aria-label={t("{0} against the budget", label)}
        aria-valuenow={Math.min(used, budget)}
        aria-valuemin={0}
        aria-valuemax={budget}
      >
        <span class={share >= 0.8 ? "fill-warning" : "fill-running"} style={{ width: `${share * 100}%` }} />
      </span>
    </Meter>
  );
}

function Lineage({ state }: { state: RunState }) {
  const { origin, inherited, successor } = state;
  const saving = savingWords(state);
  const link = (runId: string | undefined, words: string) =>
    runId && (
      <Button look="link" onClick={() => send({ type: "showRun", runId })}>
        {words}
      </Button>
    );
  if (!inherited && !successor && !saving) return null;
  return (
    <p class="lineage">
      {link(origin?.resumedFrom, t("Earlier run"))}
      {link(successor, t("Later run"))}
      {saving && <span class="muted">{t("Reused {0}.", saving)}</span>}
      {inherited && <span class="muted">{t("Earlier runs spent {0}.", formatUsage(inherited.spent))}</span>}
    </p>
  );
}

/** How far the run has got, and how much of its budget that took. */
function Meters({ state }: { state: RunState }) {
  const { usage, settings } = state;
  const summary = summarise(state);
  const { done, total, failed } = summary.asks;
  const tokens = tokensAgainstBudget(usage);
  const progress = [done, total].map(formatCount);
  return (
    <div class="meters">
      <Meter
        label={t("Asks")}
        figure={
          failed > 0
            ? t("{0} of {1}, {2} failed", ...progress, formatCount(failed))
            : t("{0} of {1}", ...progress)
        }
      >
        <div title={countsInWords(state.asks)}>
          <StatusBar counts={state.asks} />
        </div>
      </Meter>
      {!summary.rehearsal && (
        <>
          <Spend
            label={t("Requests")}
            figure={t("{0} of {1}", formatCount(usage.requests), formatCount(settings.maxRequests))}
            used={usage.requests}
            budget={settings.maxRequests}
          />
          <Spend
            label={t("Tokens")}
            figure={t("{0} of {1}", tokenCount(tokens, usage), formatCount(settings.maxTokens))}
            hint={t("{0}. A cached token counts a tenth.", tokenWords(usage))}
            used={tokens}
            budget={settings.maxTokens}
          />
          <Spend
            label={t("Cost")}
            figure={
              usage.costUsd === undefined && usage.requests > 0
                ? t("Unknown")
                : t("{0} of {1}", formatCost(usage), formatMoney(settings.maxCost))
            }
            hint={t("The budget counts the requests whose price is known.")}
            used={usage.costUsd ?? 0}
            budget={settings.maxCost}
          />
        </>
      )}
    </div>
  );
}

/** Once a run has ended its budget no longer matters, and what it cost fits beside its status. */
function factsOf({ state, elapsed }: RunModel): string[] {
  const { usage } = state;
  const asks = totalOf(state.asks);
  const spent = [
    usage.requests > 0 && formatCost(usage),
    asks > 0 && plural(asks, "ask"),
    usage.requests > 0 && plural(usage.requests, "request"),
    usage.requests > 0 && t("{0} tokens", tokenCount(usage.tokens, usage)),
  ];
  return [formatDuration(elapsed), ...(hasEnded(state) ? spent : []), formatCaching(usage)].filter(
    (fact) => typeof fact === "string",
  );
}

export function RunHeader({ run }: { run: RunModel }) {
  const { state } = run;
  const { status } = state;
  const summary = summarise(state);
  return (
    <header>
      <div class="page-header">
        <div class="grow">
          <h1>
            {summary.name} {summary.rehearsal && <Tag tone="warning">{t("Rehearsal")}</Tag>}
          </h1>
          <p class="row muted">
            <Icon {...lookOf(summary)} />
            <span>
              <span role="status" class="run-status">
                {/* The notice below has the whole error. */}
                {statusWords({ ...summary, failure: undefined })}
                {status === "running" && state.phase && ` · ${state.phase}`}
              </span>
              {factsOf(run).map((fact) => [" · ", <span class="fact">{fact}</span>])}
            </span>
          </p>
        </div>
        <RunActions state={state} />
      </div>
      {!hasEnded(state) && <Meters state={state} />}
      <Lineage state={state} />
    </header>
  );
}
