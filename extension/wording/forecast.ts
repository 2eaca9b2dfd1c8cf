import { t } from "@vscode/l10n";
import {
  askRange,
  costRange,
  type Forecast,
  HEAVY_ROUNDS,
  type Influence,
  type Range,
  requestRange,
  type Unreached,
} from "../protocol/forecast";
import type { Budget } from "../protocol/settings";
import { firstOf, oneLine } from "./text";
import { formatCount, formatMoney, plural } from "./words";

const UNREACHED_LISTED = 12;

/** Such as "3" or "0–4". */
export function rangeWords([least, most]: Range): string {
  return least === most ? formatCount(most) : `${formatCount(least)}–${formatCount(most)}`;
}

function span([least, most]: Range, upper: string, lower = formatCount(least)): string {
  return least === most ? upper : t("{least} to {most}", { least: lower, most: upper });
}

function askWords(range: Range): string {
  return span(range, plural(range[1], "ask"));
}

/** Such as "4 to 36 asks, 4 to 216 requests, $0.02 to $1.90". */
export function estimateWords(forecast: Forecast): string {
  const [asks, requests, cost] = [askRange(forecast), requestRange(forecast), costRange(forecast)];
  const parts = [
    askWords(asks),
    ...(asks[1] > 0 ? [span(requests, plural(requests[1], "request"))] : []),
    ...(asks[1] > 0 && cost ? [span(cost, formatMoney(cost[1]), formatMoney(cost[0]))] : []),
  ];
  const words = parts.reduce((left, right) => t("{0}, {1}", left, right));
  const mayBeMore =
    forecast.cutShort ||
    forecast.passes.some(({ isCapped }) => isCapped) ||
    forecast.unreached.some(({ kind, dependsOn }) => kind !== "command" && dependsOn?.kind === "skipped");
  const amount = mayBeMore ? t("{0}, or more", words) : words;
  return asks[1] > 0 && !cost ? t("{0}, {1}", amount, t("cost unknown")) : amount;
}

/** What the estimate rests on. */
export function basisWords(forecast: Forecast): string[] {
  const [passing, failing] = forecast.passes;
  const differs = failing && failing.asks !== passing!.asks;
  return [
    differs &&
      !failing.isCapped &&
      t(
        "{0} if commands succeed, and {1} if they keep failing.",
        plural(passing!.asks, "ask"),
        formatCount(failing.asks),
      ),
    askRange(forecast)[1] > 0 &&
      t(
        "It counts 1 to {0} requests for each ask, and no reuse. Real answers may lead to more asks or fewer.",
        HEAVY_ROUNDS + 1,
      ),
    askRange(forecast)[1] > 0 &&
      !costRange(forecast) &&
      t("The cost needs a chosen model, and a known price for each."),
  ].filter((words) => typeof words === "string");
}

export function forecastWarnings(forecast: Forecast, { maxRequests, maxCost }: Budget): string[] {
  const [requests, cost] = [requestRange(forecast), costRange(forecast)];
  const overrun = ([least, most]: Range, limit: number, words: string) =>
    least > limit
      ? t("A budget of {0} would stop the run early.", words)
      : most > limit && t("A budget of {0} may stop the run early.", words);
  const [passing, failing] = forecast.passes;
  return [
    failing?.isCapped &&
      !passing!.isCapped &&
      t("While commands kept failing, it did not end. Check that each retry loop has a limit."),
    overrun(requests, maxRequests, plural(maxRequests, "request")),
    cost && overrun(cost, maxCost, formatMoney(maxCost)),
  ].filter((words) => typeof words === "string");
}

function influenceWords({ kind, label, line }: Influence): string {
  return {
    skipped: t("`{0}` on line {1}, which was skipped and printed nothing", label, line),
    supplied: t("the output that line {1} supplies for `{0}`", label, line),
    sample: t("the made-up answer of {0} on line {1}", label, line),
    worktree: t("the made-up result of `{0}` on line {1}", label, line),
    condition: t("`{0}` on line {1}", label, line),
    read: t("what `{0}` found on line {1}", label, line),
  }[kind];
}

const supplyWords = () =>
  t('To give a skipped command an output, add `{ rehearsal: { stdout: "…" } }` to its options.');

/** A rehearsal's error, with the made-up result that probably led to it. */
export function blameWords(message: string, cause: Influence): string {
  const blame = t("The likely cause is {0}.", influenceWords(cause));
  return [message, cause.kind === "skipped" ? t("{0} {1}", blame, supplyWords()) : blame].join("\n");
}

export function unreachedName({ kind, label }: Unreached): string {
  const name = oneLine(label, 80);
  return {
    phase: t("Phase {0}", JSON.stringify(name)),
    ask: t("An ask to {0}", name),
    command: `\`${name}\``,
  }[kind];
}

export function unreachedReason({ why, dependsOn }: Unreached): string {
  if (why === "needsFailure") return t("only when a command fails");
  if (why === "ended") return t("the rehearsal ended before it");
  return dependsOn
    ? t("it depends on {0}", influenceWords(dependsOn))
    : t("the script's own conditions passed it by, with these args");
}

function unreachedWords(unreached: Unreached): string {
  const { line } = unreached;
  const name = unreachedName(unreached);
  return t("{0}: {1}", line ? t("{0} (line {1})", name, line) : name, unreachedReason(unreached));
}

/** What else the author should know, or could do to see more. */
export function forecastNotes({ placeholders, unreached }: Forecast): string[] {
  const files = oneLine(placeholders.join(t(", ")), 200);
  return [
    ...(files ? [t("A placeholder stood in for files that no step really made: {0}", files)] : []),
    ...(unreached.some(({ dependsOn }) => dependsOn?.kind === "skipped") ? [supplyWords()] : []),
  ];
}

/** The whole of it as labelled rows, for the terminal and for agents. */
export function forecastRows(forecast: Forecast, budget: Budget): [label: string, lines: string[]][] {
  return [
    ["Estimate", [estimateWords(forecast), ...basisWords(forecast)]],
    ["Warning", forecastWarnings(forecast, budget)],
    ["Not reached", firstOf(forecast.unreached.map(unreachedWords), UNREACHED_LISTED)],
    ["Note", forecastNotes(forecast)],
  ];
}
