// SOUNDNESS_SCRIPTS sets how many scripts to try, and SOUNDNESS_SEED the seed of the first.
import { expect, test } from "vitest";
import { analyse, analyseWithinBudget, type Analysis } from "../../language-server/compiler/analysis";
import { lower } from "../../language-server/compiler/lowering";
import { inDialect } from "./inDialect";
import { typed } from "./marked";
import { observe } from "./markedRun";
import { generateScript } from "./scriptGenerator";

const SCRIPTS = Number(process.env.SOUNDNESS_SCRIPTS ?? 80);
const FIRST_SEED = Number(process.env.SOUNDNESS_SEED ?? 1);

type Drawn = Pick<Analysis, "graphs" | "actorsOfAsk">;

function reaches(edges: { from: string; to: string }[], from: string, to: string) {
  const reached = new Set(edges.filter((edge) => edge.from === from).map((edge) => edge.to));
  for (const node of reached) for (const edge of edges) if (edge.from === node) reached.add(edge.to);
  return reached.has(to);
}

/** What a run did that the analysis says it cannot. */
function missesOf({ graphs, actorsOfAsk }: Drawn, seen: Awaited<ReturnType<typeof observe>>) {
  const { site, causal } = graphs;
  const data = site.edges.filter(({ kind }) => kind === "data");
  const context = site.edges.filter(({ kind }) => kind === "context");
  const siteOf = (step: string) => step.split("~")[0];
  const causes = causal.edges.map((edge) => ({ ...edge, from: siteOf(edge.from), to: siteOf(edge.to) }));
  const missed = (what: string, pairs: Set<string>, isDrawn: (from: string, to: string) => unknown) =>
    [...pairs]
      .filter((pair) => !isDrawn(...(pair.split(" ") as [string, string])))
      .map((pair) => `${what} ${pair}`);
  return [
    // A direct or bundled edge, which is more than a path: a chance detour cannot hide a miss.
    ...missed("data", seen.flows, (from, to) =>
      reaches(
        data
          .filter((edge) => edge.to === to || edge.to.startsWith("bundle#"))
          .filter((edge) => edge.from === from || edge.from.startsWith("bundle#")),
        from,
        to,
      ),
    ),
    ...missed(
      "cause",
      seen.flows,
      (from, to) => graphs.coarse || to === "sink" || from === to || reaches(causes, from, to),
    ),
    ...missed("context", seen.turns, (from, to) => reaches(context, from, to)),
    ...missed("actor", seen.actors, (ask, actor) => actorsOfAsk[ask]?.includes(actor)),
    ...missed("step", seen.sites, (id) => causal.steps.some((step) => step.siteId === id)),
    ...causal.steps
      .filter(({ certainty, siteId }) => seen.completed && certainty === "always" && !seen.sites.has(siteId))
      .map(({ id }) => `always ${id}`),
    ...causes
      .filter(({ certainty, kind }) => seen.completed && certainty === "always" && kind !== "fifo")
      .map(({ from, to }) => `${from} ${to}`)
      .filter((pair) => !seen.waits.has(pair))
      .map((pair) => `always ${pair}`),
  ];
}

interface Subject {
  source: string;
  code: string;
  analyses: Drawn[];
  hostFor?: Parameters<typeof observe>[2];
}

/** Gives how much the runs did, since the property is empty unless the scripts really pass answers around. */
async function checkScripts(count: number, subjectOf: (seed: number) => Subject) {
  // Generated scripts leave promises unawaited, and some of those fail.
  const listeners = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", () => {});
  const handledLate = () => {};
  process.on("rejectionHandled", handledLate);
  const totals = { flows: 0, turns: 0, completed: 0 };
  try {
    for (let seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
      const { source, code, analyses, hostFor } = subjectOf(seed);
      for (const run of [1, 2, 3]) {
        const seen = await observe(code, seed * 3 + run, hostFor);
        expect(
          analyses.map((analysis) => missesOf(analysis, seen)),
          `seed ${seed}\n${source}`,
        ).toEqual(analyses.map(() => []));
        totals.flows += seen.flows.size;
        totals.turns += seen.turns.size;
        totals.completed += Number(seen.completed);
      }
    }
  } finally {
    process.removeAllListeners("unhandledRejection").off("rejectionHandled", handledLate);
    for (const listener of listeners) process.on("unhandledRejection", listener);
  }
  expect(totals.flows).toBeGreaterThan(count * 5);
  expect(totals.completed).toBeGreaterThan(count);
  return totals;
}

const timeout = 60_000 + SCRIPTS * 1000;

test("every flow seen at run time is drawn, and all that is marked always happens", { timeout }, async () => {
  const { turns } = await checkScripts(SCRIPTS, (seed) => {
    const source = generateScript(seed);
    const { script, table } = typed(source);
    const analyses = [analyse(script, table), analyseWithinBudget(script, table, true)!];
    return { source, code: lower(script, table).code, analyses };
  });
  expect(turns).toBeGreaterThan(0);
});

test(
  "the same holds in Claude Code's dialect, and across a call of another workflow",
  { timeout },
  async () => {
    await checkScripts(Math.ceil(SCRIPTS / 2), inDialect);
  },
);
