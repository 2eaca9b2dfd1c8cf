import { expect, test } from "vitest";
import type { WorkflowGraphs } from "../../extension/protocol/graphs";
import { compile } from "../../language-server/compiler";
import { assemble, scripts } from "../fixtures/scripts/assemble.mjs";
import { analysed, checkWarnings } from "./marked";

const all: Record<string, string> = { ...scripts, "600 lines": assemble(600), "2,500 lines": assemble(2500) };

function expectClosed({ site, causal, control, handoff }: WorkflowGraphs) {
  const ids = (items: { id: string }[]) => {
    const distinct = new Set(items.map(({ id }) => id));
    expect(distinct.size).toBe(items.length);
    return distinct;
  };
  const strays = (edges: { from: string; to: string }[], nodes: Set<string>) =>
    edges.filter(({ from, to }) => !nodes.has(from) || !nodes.has(to));
  const [phases, lanes, regions] = [causal.phases, causal.lanes, causal.regions].map(ids);
  expect([
    ...strays(site.edges, ids(site.nodes)),
    ...strays(causal.edges, ids(causal.steps)),
    ...strays(causal.phaseEdges, phases),
    ...strays(control.edges, ids(control.nodes)),
    ...strays(control.phaseEdges, new Set([...phases, "entry", "sink", "abort"])),
    ...strays(handoff.handoffs, ids(handoff.participants)),
    ...causal.steps.filter(
      (step) => !phases.has(step.phase) || !lanes.has(step.lane) || !regions.has(step.region),
    ),
    ...control.nodes.filter(({ id }) => id !== "entry" && !control.edges.some(({ to }) => to === id)),
  ]).toEqual([]);
}

test.each(Object.keys(all))("%s compiles, and every step is drawn on a known lane", (name) => {
  const { check } = compile({ source: all[name] });
  expect(check.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const graphs = check.graphs!;
  expect(graphs.coarse).toBe(false);
  expect(JSON.parse(JSON.stringify(graphs))).toEqual(graphs);
  expectClosed(graphs);

  const isStep = (site: (typeof check.sites)[number]) =>
    site.kind === "hole" ? site.open : ["ask", "world-read", "question"].includes(site.kind);
  expect(new Set(graphs.causal.steps.map(({ siteId }) => siteId))).toEqual(
    new Set(check.sites.filter(isStep).map(({ id }) => id)),
  );
  expect(graphs.causal.lanes.map(({ id }) => id)).not.toContain("unknown");
});

test.each(Object.keys(scripts))("%s has only the flow warnings marked in it", (name) =>
  checkWarnings(scripts[name]),
);

/** Each relation as `label kind label`, of the steps at its ends. */
function relations(name: string) {
  const { steps, edges } = analysed(scripts[name]).graphs.causal;
  const labels = new Map(
    steps.map((step) => [step.id, (step.labelHead ?? step.label).replace(/[ :-]+$/, "")]),
  );
  return edges.map(({ from, to, kind }) => `${labels.get(from)} ${kind} ${labels.get(to)}`);
}

test.each([
  ["plan.dwf.ts", ["Planner data Critic", "Critic control Planner", "Planner carry Critic"], []],
  ["fix-tests.dwf.ts", ["run npm control Fixer", "Fixer carry run npm"], []],
  [
    "explain.dwf.ts",
    ["Surveyor data Student", "Student data Writer", "git-log data Writer"],
    ["git-log seq Surveyor"],
  ],
  ["bug-hunt.dwf.ts", ["Hunter data Confirmer", "Hunter carry Hunter"], ["Confirmer seq Hunter"]],
  [
    "market-research.dwf.ts",
    ["调研 data 核对", "核对 data 主笔", "背景 data 主笔", "定价 data 主笔"],
    ["背景 seq 调研", "背景 data 核对"],
  ],
  [
    "translation-line.dwf.ts",
    ["Proofreader 0, 1 data Translator", "Translator seq Proofreader 0, 1", "Translator seq run npm"],
    [],
  ],
  [
    "incident.dwf.ts",
    ["Log reader data Investigator", "Investigator carry Investigator"],
    ["Repair the code seq ask the user"],
  ],
])("%s tells its story", (name, present, absent) => {
  const found = relations(name);
  expect(found).toEqual(expect.arrayContaining(present));
  expect(found.filter((relation) => absent.includes(relation))).toEqual([]);
});
