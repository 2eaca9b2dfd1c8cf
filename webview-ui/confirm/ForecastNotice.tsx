import type { Forecast } from "../../extension/protocol/panels";
import { formatCount, plural } from "../../extension/protocol/wording";
import { Notice } from "../components/controls";
import type { ScriptIndex } from "../graph/ScriptIndex";

const NAMED = 4;

function breakdown(forecast: Forecast, index: ScriptIndex): string {
  const asks = [...index.steps.values()].filter(({ kind }) => kind === "ask");
  const byWorker = new Map<string, number>();
  for (const { id, lane } of asks) {
    const { title } = index.worker(lane);
    byWorker.set(title, (byWorker.get(title) ?? 0) + (forecast.byStep[id] ?? 0));
  }
  const busiest = [...byWorker].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  const parts = busiest.slice(0, NAMED).map(([title, count]) => `${formatCount(count)} to ${title}`);
  const rest = busiest.slice(NAMED).reduce((sum, [, count]) => sum + count, 0);
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...parts, `${rest} to others`] : parts);
}

interface ForecastProps {
  forecast: Forecast;
  index: ScriptIndex;
  maxRequests: number;
}

export function ForecastNotice({ forecast, index, maxRequests }: ForecastProps) {
  const overBudget = forecast.asks > maxRequests;
  return (
    <Notice kind={overBudget || forecast.cutShort ? "warning" : "info"}>
      <strong>
        Estimate: {forecast.cutShort ? "at least" : "about"} {plural(forecast.asks, "ask")}
      </strong>
      {forecast.asks > 0 && `: ${breakdown(forecast, index)}`}
      <div>
        From a rehearsal with real files and made-up answers, so a real run may differ.
        {forecast.cutShort && ` It ended early: ${forecast.cutShort}`}
        {overBudget &&
          ` Each ask takes at least one request, so a budget of ${plural(maxRequests, "request")} would stop the run early.`}
      </div>
    </Notice>
  );
}
