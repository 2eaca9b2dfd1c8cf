import { t } from "@vscode/l10n";
import type { Settlement, StepId } from "../../protocol/events";
import { type Forecast, type ForecastPass, modelsOf } from "../../protocol/forecast";
import { chooseModel } from "../../protocol/modelIds";
import { GraphStepFinder } from "../../protocol/panels/counts";
import { totalOf } from "../../protocol/state/runState";
import { StandIns } from "../../runtime/rehearsal/standIns";
import { blameWords } from "../../wording/forecast";
import { causeOfError, unreachedIn } from "./causes";
import { type Pass, type RehearsalContext, runPass } from "./pass";
import { spendingOf } from "./spending";

const MAX_FAILING_PASSES = 8;

/**
 * Sums a rehearsal up. `first` is a pass in which commands succeeded, if one has been made already. The
 * settlement is that pass's, with its error explained.
 */
export async function forecastOf(
  context: RehearsalContext,
  first?: Pass,
): Promise<{ forecast: Forecast; settlement: Settlement }> {
  const passing = first ?? (await runPass(context, new StandIns()));
  const failing = await failingPasses(context, passing);
  const longest = failing.toSorted((a, b) => asksOf(b) - asksOf(a)).slice(0, 1);
  const passes = [passing, ...longest].map((pass) => measure(context, pass));
  const settlement = explained(passing);
  const forecast: Forecast = {
    passes,
    cutShort:
      settlement.status === "completed" ? undefined : (settlement.error?.message ?? t("It took too long.")),
    unreached: unreachedIn(passing, failing),
    placeholders: [...passing.standIns.placeholders],
    prices: await pricesOf(context, modelsOf({ passes })),
  };
  return { forecast, settlement };
}

const asksOf = ({ state }: Pass) => totalOf(state.asks);

/**
 * Many scripts give up at their first failed check, and so would never show a repair loop. After such a pass,
 * the command that it gave up on is let succeed, and so on for as long as that leads further.
 */
async function failingPasses(context: RehearsalContext, passing: Pass): Promise<Pass[]> {
  const hasCommands = passing.standIns.given.some(({ input }) => input.kind === "world");
  const asks = context.origin.script.sites.filter(({ kind }) => kind === "ask");
  const spared = new Set<StepId>();
  const passes: Pass[] = [];
  while (hasCommands && asks.length > 0 && passes.length < MAX_FAILING_PASSES) {
    const pass = await runPass(context, new StandIns((command) => !spared.has(command)));
    const wentFurther = pass.state.stepIds.length > (passes.at(-1)?.state.stepIds.length ?? 0);
    passes.push(pass);
    const lastFailed = pass.standIns.failed.at(-1);
    const isWhole = asks.every(({ id }) => pass.state.sites[id]);
    if (!lastFailed || !wentFurther || isWhole || pass.settlement.status === "stopped") break;
    spared.add(lastFailed);
  }
  return passes;
}

function measure({ world, origin }: RehearsalContext, pass: Pass): ForecastPass {
  const { graphs } = origin.script;
  const counts = graphs ? new GraphStepFinder(graphs).counts(pass.state) : {};
  return {
    asks: asksOf(pass),
    byStep: Object.fromEntries(Object.entries(counts).map(([step, each]) => [step, totalOf(each)])),
    spending: spendingOf(pass, world),
    ...(pass.settlement.status === "stopped" && { isCapped: true }),
  };
}

function explained(pass: Pass): Settlement {
  const { settlement } = pass;
  const cause = settlement.status !== "completed" && settlement.error && causeOfError(pass, settlement.error);
  if (!cause) return settlement;
  return {
    ...settlement,
    error: { ...settlement.error!, message: blameWords(settlement.error!.message, cause) },
  };
}

async function pricesOf({ host, settings }: RehearsalContext, models: string[]): Promise<Forecast["prices"]> {
  const entries = models.map(async (named) => {
    const id = chooseModel(named, settings)?.id;
    const price = id && (await host.models.priceOf?.(id));
    return price ? [[named, price] as const] : [];
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}
