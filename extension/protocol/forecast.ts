// What a rehearsal found out, and the ranges that every host shows of it.
import type { ModelInfo, Price } from "./model";
import { chooseModel } from "./modelIds";
import type { RunSettings } from "./settings";

export type Range = [least: number, most: number];

export interface Spending {
  requests: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

/** One way through the script. */
export interface ForecastPass {
  asks: number;
  /** How often each step of the causal graph ran. */
  byStep: Record<string, number>;
  /** By the model that the script names, or "" for the run's own: if each ask is answered at once, and if each uses tools. */
  spending: Record<string, [light: Spending, heavy: Spending]>;
  /** It ran into a rehearsal's cap, so a real run may do more. */
  isCapped?: true;
}

/** What the script acted on: a result, of which only a read's is real, or a condition or list as it is written. */
export interface Influence {
  kind: "skipped" | "supplied" | "sample" | "worktree" | "read" | "condition";
  label: string;
  line: number;
}

export interface Unreached {
  /** A whole phase, or one ask or command. */
  kind: "phase" | "ask" | "command";
  label: string;
  line?: number;
  /** It was reached once commands failed; the script ended before it; or a condition passed it by. */
  why: "needsFailure" | "ended" | "condition";
  /** What that condition depends on, if any result does. */
  dependsOn?: Influence;
}

export interface Forecast {
  /** The one in which commands succeed, and then, if the script has any, the longest in which they fail. */
  passes: ForecastPass[];
  /** Why the first ended before the script did. */
  cutShort?: string;
  unreached: Unreached[];
  /** Files that a skipped step would have made, for which a placeholder stood in. */
  placeholders: string[];
  /** By the keys of `spending`, where known. */
  prices: Record<string, Price>;
}

/** The rounds of tool calls that the upper end allows each ask. */
export const HEAVY_ROUNDS = 5;

export function rangeOver({ passes }: Forecast, count: (pass: ForecastPass) => number): Range {
  return [Math.min(...passes.map(count)), Math.max(...passes.map(count))];
}

export function stepRange(forecast: Forecast, steps: string[]): Range {
  return rangeOver(forecast, ({ byStep }) => steps.reduce((sum, id) => sum + (byStep[id] ?? 0), 0));
}

export function mostByStep(forecast: Forecast): Record<string, number> {
  return Object.fromEntries(
    Object.keys(forecast.passes[0]!.byStep).map((id) => [id, stepRange(forecast, [id])[1]]),
  );
}

function spendingRange(forecast: Forecast, measure: (spent: Spending, model: string) => number): Range {
  const total = (end: 0 | 1) => (pass: ForecastPass) =>
    Object.entries(pass.spending).reduce((sum, [model, ends]) => sum + measure(ends[end], model), 0);
  return [rangeOver(forecast, total(0))[0], rangeOver(forecast, total(1))[1]];
}

export const askRange = (forecast: Forecast) => rangeOver(forecast, ({ asks }) => asks);
export const requestRange = (forecast: Forecast) => spendingRange(forecast, ({ requests }) => requests);

/** In US dollars. Undefined unless every model's price is known. */
export function costRange(forecast: Forecast): Range | undefined {
  const range = spendingRange(forecast, ({ inputTokens, cachedTokens, outputTokens }, model) => {
    const price = Object.hasOwn(forecast.prices, model) ? forecast.prices[model] : undefined;
    if (!price) return NaN;
    return (inputTokens * price.input + cachedTokens * price.cached + outputTokens * price.output) / 1e6;
  });
  return range.some(Number.isNaN) ? undefined : range;
}

/** The models that its asks go to, as the keys of `spending`. */
export function modelsOf({ passes }: Pick<Forecast, "passes">): string[] {
  return [...new Set(passes.flatMap(({ spending }) => Object.keys(spending)))];
}

/** For a form, in which the user can choose other models without rehearsing again. */
export function repriced(forecast: Forecast, settings: RunSettings, models: ModelInfo[]): Forecast {
  const prices = modelsOf(forecast).flatMap((named) => {
    const price = models.find(({ id }) => id === chooseModel(named, settings)?.id)?.price;
    return price ? [[named, price] as const] : [];
  });
  return { ...forecast, prices: Object.fromEntries(prices) };
}

/** What the end of a rehearsal's run records. `estimate` spares other programs the sums. */
export interface Rehearsed {
  forecast: Forecast;
  estimate: { asks: Range; requests: Range; costUsd?: Range };
}

export function withEstimate(forecast: Forecast): Rehearsed {
  const estimate = {
    asks: askRange(forecast),
    requests: requestRange(forecast),
    costUsd: costRange(forecast),
  };
  return { forecast, estimate };
}
