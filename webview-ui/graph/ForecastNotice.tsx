import { t } from "@vscode/l10n";
import { groupBy } from "../../extension/base/groupBy";
import { type Forecast, stepRange, type Unreached } from "../../extension/protocol/forecast";
import type { Budget } from "../../extension/protocol/settings";
import {
  basisWords,
  estimateWords,
  forecastNotes,
  forecastWarnings,
  rangeWords,
  unreachedName,
  unreachedReason,
} from "../../extension/wording/forecast";
import { withControlsShown } from "../../extension/wording/words";
import { Button, Notice } from "../components/controls";
import { send } from "../host";
import { listed, withElements } from "../words";
import type { ScriptIndex } from "./ScriptIndex";

const WORKERS_NAMED = 4;
const UNREACHED_SHOWN = 4;

/** The busiest subagents, each with the sum of what the plan shows for it in each phase. */
function breakdown(forecast: Forecast, index: ScriptIndex): string {
  const asks = [...index.steps.values()].filter(({ kind }) => kind === "ask");
  const rangeOf = (steps: typeof asks) =>
    stepRange(
      forecast,
      steps.map(({ id }) => id),
    );
  const busiest = [...groupBy(asks, ({ lane }) => lane)]
    .map(([lane, steps]) => ({ title: index.worker(lane).title, steps, range: rangeOf(steps) }))
    .filter(({ range }) => range[1] > 0)
    .sort((a, b) => b.range[1] - a.range[1]);
  const rest = busiest.slice(WORKERS_NAMED).flatMap(({ steps }) => steps);
  return listed([
    ...busiest.slice(0, WORKERS_NAMED).map(({ title, range }) => t("{0} to {1}", rangeWords(range), title)),
    ...(rest.length > 0 ? [t("{0} to others", rangeWords(rangeOf(rest)))] : []),
  ]);
}

/** The shared wording puts code between backticks. */
export function WithCode({ text }: { text: string }) {
  const parts = withControlsShown(text).split(/`([^`\n]+)`/);
  return <>{parts.map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

function Missed({ unreached }: { unreached: Unreached }) {
  const line = unreached.dependsOn?.line ?? unreached.line;
  return (
    <li>
      <WithCode text={t("{0}: {1}", unreachedName(unreached), unreachedReason(unreached))} />{" "}
      {line !== undefined && (
        <Button
          look="link"
          onClick={() => send({ type: "reveal", range: { line, column: 1, endLine: line, endColumn: 1 } })}
        >
          {t("Show")}
        </Button>
      )}
    </li>
  );
}

interface ForecastProps {
  forecast: Forecast;
  index?: ScriptIndex;
  budget: Budget;
  /** A run's view has a notice of its own for the error. */
  showsError?: boolean;
}

export function ForecastNotice({ forecast, index, budget, showsError }: ForecastProps) {
  const { cutShort, unreached } = forecast;
  const warnings = forecastWarnings(forecast, budget);
  const workers = index && breakdown(forecast, index);
  const isPartial =
    cutShort !== undefined || unreached.some(({ dependsOn }) => dependsOn?.kind === "skipped");
  const [shown, more] = [unreached.slice(0, UNREACHED_SHOWN), unreached.slice(UNREACHED_SHOWN)];
  const list = (items: Unreached[]) => (
    <ul>
      {items.map((each, at) => (
        <Missed key={at} unreached={each} />
      ))}
    </ul>
  );
  return (
    <Notice kind={warnings.length > 0 || isPartial ? "warning" : "info"}>
      <div class="forecast">
        <div>
          <strong>{t("Estimate: {0}", estimateWords(forecast))}</strong>
          {workers && <div>{t("Asks: {0}", workers)}</div>}
          <div class="muted">{sentences(basisWords(forecast))}</div>
          {warnings.length > 0 && <div>{sentences(warnings)}</div>}
        </div>
        {showsError && cutShort && (
          <div class="verbatim">
            {withElements(
              t("{0}: {1}"),
              <strong>{t("It ended early")}</strong>,
              <WithCode text={cutShort} />,
            )}
          </div>
        )}
        {unreached.length > 0 && (
          <div>
            <strong>{t("Not reached")}</strong>
            {list(shown)}
            {more.length > 0 && (
              <details>
                <summary>{t("and {0} more", more.length)}</summary>
                {list(more)}
              </details>
            )}
          </div>
        )}
        {forecastNotes(forecast).map((note) => (
          <div key={note} class="muted">
            <WithCode text={note} />
          </div>
        ))}
      </div>
    </Notice>
  );
}

const sentences = (parts: string[]) =>
  parts.reduce((left, right) => (left ? t("{0} {1}", left, right) : right), "");
