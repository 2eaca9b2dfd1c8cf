// PRECISION_SCRIPTS sets how many scripts to try, and PRECISION_SEED the seed of the first.
import { afterEach, expect, test, vi } from "vitest";
import { analyse } from "../../language-server/compiler/analysis";
import * as control from "../../language-server/compiler/analysis/order/controlEdges";
import * as paths from "../../language-server/compiler/analysis/order/path";
import { Heap } from "../../language-server/compiler/analysis/values/heap";
import { Variables } from "../../language-server/compiler/analysis/values/variables";
import * as reduction from "../../language-server/compiler/graphs/reduce";
import { lower } from "../../language-server/compiler/lowering";
import { typed } from "./marked";
import { observe } from "./markedRun";
import { plainScript, RELAY } from "./plainScripts";

const SCRIPTS = Number(process.env.PRECISION_SCRIPTS ?? 50);
const FIRST_SEED = Number(process.env.PRECISION_SEED ?? 1);
const RUNS = { least: 12, most: 3000 };
const TIMEOUT = { timeout: 120_000 + SCRIPTS * 1000 };

const siteOf = (id: string) => id.split(/[~@]/)[0];
const pairOf = ({ from, to }: { from: string; to: string }) => `${siteOf(from)} ${siteOf(to)}`;

/** What the graphs of one generated script say that its runs do not bear out. */
async function falsehoods(seed: number, patience = RUNS.most) {
  const source = plainScript(seed);
  const { script, table } = typed(source);
  const { code } = lower(script, table);
  const { causal, control } = analyse(script, table).graphs;
  const carries = causal.edges.filter(({ kind }) => kind === "carry");
  const unseen = {
    exact: new Set(causal.edges.filter(({ exact }) => exact).map(pairOf)),
    carry: new Set(carries.map(pairOf)),
  };
  const doubtful = new Set(causal.edges.filter((edge) => edge.doubtful).map(({ from }) => siteOf(from)));
  const ordered = [
    ...causal.edges.filter((edge) => edge.kind === "seq" && !edge.doubtful),
    ...control.edges.filter(({ kind, from }) => kind === "next" && !doubtful.has(siteOf(from))),
  ]
    .map(pairOf)
    // One call of the helper may overlap what another is ordered with.
    .filter((pair) => !pair.split(" ").includes(RELAY));
  const claims = { exact: unseen.exact.size, carry: unseen.carry.size, order: ordered.length };

  const overlaps = new Set<string>();
  for (
    let run = 0;
    run < RUNS.least || (run < patience && unseen.exact.size + unseen.carry.size > 0);
    run++
  ) {
    const seen = await observe(code, seed * RUNS.most + run, undefined, 0);
    for (const pair of seen.flows) unseen.exact.delete(pair);
    for (const pair of seen.overlaps) overlaps.add(pair);
    for (const pair of seen.waits)
      if (pair.split(" ").some((site) => seen.repeated.has(site))) unseen.carry.delete(pair);
  }
  const phaseOf = (step: string) => causal.steps.find(({ id }) => id === step)!.phase;
  const found = [
    ...[...unseen.exact].map((pair) => `exact ${pair}`),
    ...[...unseen.carry].map((pair) => `carry ${pair}`),
    ...causal.phaseEdges
      .filter(({ kind }) => kind === "carry")
      .filter(
        ({ from, to }) => !carries.some((edge) => phaseOf(edge.from) === from && phaseOf(edge.to) === to),
      )
      .map((edge) => `carry ${pairOf(edge)}`),
    ...ordered.filter((pair) => overlaps.has(pair)).map((pair) => `order ${pair}`),
  ];
  return { source, found, claims, overlaps: overlaps.size };
}

afterEach(() => void vi.restoreAllMocks());

test(
  "each exact edge and each carry is seen in some run, and steps in order never overlap",
  TIMEOUT,
  async () => {
    const totals = { exact: 0, carry: 0, order: 0, overlaps: 0 };
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SCRIPTS; seed++) {
      const { source, found, claims, overlaps } = await falsehoods(seed);
      expect(found, `seed ${seed}\n${source}`).toEqual([]);
      for (const [what, count] of Object.entries({ ...claims, overlaps })) totals[what] += count;
    }
    // The property is empty unless the graphs claim much and the scripts do overlap.
    expect(Math.min(totals.exact, totals.order, totals.overlaps)).toBeGreaterThan(SCRIPTS * 2);
    expect(totals.carry).toBeGreaterThan(SCRIPTS / 5);
  },
);

const [{ write }, { reduce }, { after }] = [Variables.prototype, { ...reduction }, { ...paths }];

test.each([
  [
    "a write replaces what a variable held",
    "exact",
    () =>
      vi.spyOn(Variables.prototype, "write").mockImplementation(function (variable, value, overwrites) {
        write.call(this, variable, this.heap.union(this.read(variable), value), overwrites);
      }),
  ],
  [
    "a length or a comparison passes no result on",
    "exact",
    () =>
      vi.spyOn(Heap.prototype, "verdict").mockImplementation(function (parts) {
        return this.derive(parts);
      }),
  ],
  [
    "a cycle is a carry only where something repeats",
    "carry",
    () =>
      vi.spyOn(reduction, "reduce").mockImplementation((count, links) => reduce(count, links, () => true)),
  ],
  [
    "an await orders only what it waits for",
    "order",
    () =>
      vi.spyOn(paths, "after").mockImplementation((path, other) => {
        return after(path, { ...other, settled: path.started, sure: path.started }, true);
      }),
  ],
  [
    "a step that is not awaited is a fork",
    "order",
    () =>
      vi
        .spyOn(control, "controlEdges")
        .mockImplementation(({ edges }) =>
          edges.filter(({ exit }) => !exit.forks).map(({ exit, to }) => ({ ...exit, to })),
        ),
  ],
])(
  "the property fails without the rule that %s",
  async (_rule, kind, remove) => {
    for (let seed = 1; seed <= 50; seed++) {
      const removal = remove();
      const { found } = await falsehoods(seed, 200);
      removal.mockRestore();
      if (!found.some((each) => each.startsWith(kind))) continue;
      // With the rule, the same runs bear the same script out.
      if ((await falsehoods(seed, 200)).found.length === 0) return;
    }
    expect.unreachable("No script showed the difference.");
  },
  TIMEOUT.timeout,
);
