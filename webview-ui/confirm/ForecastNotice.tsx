import { t } from "@vscode/l10n";
import type { Forecast } from "../../extension/protocol/panels/messages";
import { formatCount, plural } from "../../extension/wording/words";
import { Notice } from "../components/controls";
import type { ScriptIndex } from "../graph/ScriptIndex";
import { listed, withElements } from "../words";

const NAMED = 4;

function breakdown(forecast: Forecast, index: ScriptIndex): string {
  const asks = [...index.steps.values()].filter(({ kind }) => kind === "ask");
  const byWorker = new Map<string, number>();
  for (const { id, lane } of asks) {
    const { title } = index.worker(lane);
    byWorker.set(title, (byWorker.get(title) ?? 0) + (forecast.byStep[id] ?? 0));
  }
  const busiest = [...byWorker].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  const parts = busiest.slice(0, NAMED).map(([title, count]) => t("{0} to {1}", formatCount(count), title));
  const rest = busiest.slice(NAMED).reduce((sum, [, count]) => sum + count, 0);
  if (rest > 0) parts.push(t("{0} to others", rest));
  const last = parts.pop() ?? "";
  return parts.length > 0 ? t("{0} and {1}", listed(parts), last) : last;
}

interface ForecastProps {
  forecast: Forecast;
  index: ScriptIndex;
  maxRequests: number;
}

export function ForecastNotice({ forecast, index, maxRequests }: ForecastProps) {
  const overBudget = forecast.asks > maxRequests;
  const asks = plural(forecast.asks, "ask");
  const estimate = (
    <strong>{forecast.cutShort ? t("Estimate: at least {0}", asks) : t("Estimate: about {0}", asks)}</strong>
  );
  const caveats = [
    t("From a rehearsal with real files and made-up answers, so a real run may differ."),
    forecast.cutShort && t("It ended early: {0}", forecast.cutShort),
    overBudget &&
      t(
        "Each ask takes at least one request, so a budget of {0} would stop the run early.",
        plural(maxRequests, "request"),
      ),
  ];
  return (
    <Notice kind={overBudget || forecast.cutShort ? "warning" : "info"}>
      {forecast.asks > 0 ? withElements(t("{0}: {1}"), estimate, breakdown(forecast, index)) : estimate}
      <div>{caveats.filter(Boolean).join(" ")}</div>
    </Notice>
  );
}
