import type { WorkflowGraphs } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import type { CommandWords, Diagnostic, SiteId } from "../../../extension/protocol/script";
import { worldOpOf } from "../facade/members";
import { project } from "../graphs";
import type { TypedScript } from "../program";
import type { SiteTable } from "../sites";
import { Budget, OverBudget } from "./budget";
import type { Core } from "../graphs/core";
import { wordsOf } from "../graphs/steps";
import { mintCore } from "./mint";
import { Relations } from "./order/relations";
import type { Timeline } from "./order/timeline";
import { walkInTime } from "./order/walk";
import { outlineCore } from "./outline";
import { commandsAt } from "./texts/steps";
import { interpret } from "./values/interpret";
import { flowWarnings } from "./warnings";

export interface Analysis {
  graphs: WorkflowGraphs;
  /** The `agent()` sites that may have made each ask's subagent; undefined where that is not known. */
  actorsOfAsk: Record<SiteId, SiteId[] | undefined>;
  warnings: Diagnostic[];
  /** By site: every way in which a command may run. */
  commandCalls: Record<SiteId, CommandWords[]>;
}

const BASE_WORK = 400_000;
const WORK_PER_CHARACTER = 60;
const MAX_WORK = 10_000_000;
/**
 * Extra work allowed for finding edges. A coarser pass would find as many, so running out there should not
 * cause one.
 */
const EDGE_WORK = 3_000_000;

/**
 * Tries three levels of precision in turn, until one fits its budget. README.md explains the passes and their
 * words.
 */
export function analyse(script: TypedScript, table: SiteTable): Analysis {
  const analysis = analyseWithinBudget(script, table, false) ??
    analyseWithinBudget(script, table, true) ?? {
      graphs: project(outlineCore(script, table)),
      actorsOfAsk: {},
      warnings: [],
      commandCalls: {},
    };
  // Constants are filled in even where calls could not be followed.
  for (const site of table.sites) {
    if (worldOpOf(site.member) === "run" && site.call.getSourceFile() === script.file)
      analysis.commandCalls[site.id] ??= commandsAt({ script, table }, site);
  }
  return analysis;
}

export function analyseWithinBudget(
  script: TypedScript,
  table: SiteTable,
  coarse: boolean,
): Analysis | undefined {
  const budget = new Budget(Math.min(BASE_WORK + WORK_PER_CHARACTER * script.file.end, MAX_WORK));
  try {
    const interpretation = interpret(script, table, budget, coarse);
    const timeline = walkInTime(script, table, interpretation);
    budget.grant(EDGE_WORK);
    const relations = new Relations(timeline);
    const core = mintCore(script, table, interpretation, timeline, relations);
    return {
      graphs: project(core),
      commandCalls: coarse ? {} : commandCalls(core),
      actorsOfAsk: actorsOfAsks(timeline),
      // A coarse pass mixes up the calls of a function, so its warnings could be about a run that cannot
      // happen.
      warnings: coarse ? [] : flowWarnings(script, timeline, relations),
    };
  } catch (error) {
    if (error instanceof OverBudget) return undefined;
    throw error;
  }
}

function commandCalls({ occurrences }: Core): Analysis["commandCalls"] {
  const bySite = groupBy(
    occurrences.filter(({ commands }) => commands),
    ({ siteId }) => siteId,
  );
  return Object.fromEntries([...bySite].map(([id, own]) => [id, wordsOf(own).commands!]));
}

function actorsOfAsks(timeline: Timeline): Analysis["actorsOfAsk"] {
  const asks = timeline.issues.filter(({ op }) => op.site.kind === "ask");
  const entries = [...groupBy(asks, ({ op }) => op.site.id)].map(([id, visits]) => {
    const actors = visits.map(({ op }) => timeline.actorsOf(op).map((actor) => actor.op.site.id));
    return [id, actors.some((ids) => ids.length === 0) ? undefined : [...new Set(actors.flat())]] as const;
  });
  return Object.fromEntries(entries);
}
