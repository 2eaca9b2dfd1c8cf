import fs from "node:fs";
import { createRequire } from "node:module";
import ELK from "elkjs/lib/elk.bundled.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Diagram, fold, tidy } from "../../webview-ui/graph/diagram";
import { flowLayout } from "../../webview-ui/graph/layout/flowLayout";
import { laneLayout } from "../../webview-ui/graph/layout/laneLayout";
import type { Box } from "../../webview-ui/graph/layout/layout";
import { indexOf } from "../../webview-ui/graph/ScriptIndex";
import { VIEWS } from "../../webview-ui/graph/views";

const { compile } = createRequire(import.meta.url)("../../dist/compiler.js");
const scripts = ["examples", "test/fixtures/scripts"].flatMap((folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".dwf.ts"))
    .map((name) => `${folder}/${name}`),
);
const elk = new ELK();

const overlap = (a: Box, b: Box, slack = 1) =>
  a.x + slack < b.x + b.width &&
  b.x + slack < a.x + a.width &&
  a.y + slack < b.y + b.height &&
  b.y + slack < a.y + a.height;
const holds = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;

async function layOut(diagram: Diagram, paneWidth: number) {
  const { request, read } = diagram.lanes ? laneLayout(diagram, paneWidth) : flowLayout(diagram);
  return read(await elk.layout(request));
}

async function faultsOf(diagram: Diagram, paneWidth: number): Promise<string[]> {
  const { boxes, routes } = await layOut(diagram, paneWidth);
  const box = (id: string) => boxes.get(id)!;
  const faults = [];
  for (const { id, parent, lane } of diagram.tiles)
    for (const outer of [parent, lane])
      if (outer && !holds(box(outer), box(id))) faults.push(`${id} is outside ${outer}`);
  const unframed = diagram.tiles.filter(({ parent }) => !parent);
  for (const parts of [diagram.tiles, [...diagram.groups, ...unframed], diagram.lanes ?? []])
    for (const { id } of parts)
      for (const other of parts)
        if (other.id < id && overlap(box(id), box(other.id))) faults.push(`${id} overlaps ${other.id}`);
  // A folded phase lies across all lanes, and arrows pass behind it.
  const obstacles = diagram.tiles.filter(({ lane }) => lane || !diagram.lanes);
  diagram.links.forEach(({ from, to }, at) => {
    const dots = routes[at]!.points.map(({ x, y }) => ({ x, y, width: 0, height: 0 }));
    if (!dots[0] || !overlap(dots[0], box(from), -1) || !overlap(dots.at(-1)!, box(to), -1))
      faults.push(`${from} -> ${to} misses an end`);
    dots.slice(1).forEach((b, index) => {
      const a = dots[index]!;
      const segment = {
        x: Math.min(a.x, b.x),
        y: Math.min(a.y, b.y),
        width: Math.abs(a.x - b.x),
        height: Math.abs(a.y - b.y),
      };
      if (Math.min(segment.width, segment.height) > 1) faults.push(`${from} -> ${to} is askew`);
      for (const { id } of obstacles)
        if (overlap(segment, box(id))) faults.push(`${from} -> ${to} crosses ${id}`);
    });
  });
  return faults;
}

test.each(scripts)("%s is drawn with nothing lost or overlapping", async (file) => {
  const source = fs.readFileSync(file, "utf8");
  const index = indexOf((await compile({ source })).check, source)!;
  for (const [name, view] of Object.entries(VIEWS)) {
    const whole = view(index);
    const everyOtherPhase = whole.groups.filter((_, at) => at % 2 === 0).map(({ id }) => id);
    for (const diagram of [whole, fold(whole, everyOtherPhase)]) {
      for (const paneWidth of diagram.lanes ? [320, 1200] : [0])
        expect(await faultsOf(diagram, paneWidth), name).toEqual([]);
      const drawn = new Set(diagram.tiles.flatMap(({ sites }) => sites));
      expect(
        [...index.steps.values()].filter(({ siteId }) => !drawn.has(siteId)),
        name,
      ).toEqual([]);
    }
  }
});

test("a subagent keeps one lane through its phases, and lanes share a column only in a narrow pane", async () => {
  const source = `const planner = agent("Planner");
phase("Draft");
const draft = await planner.ask("Draft");
phase("Check");
const notes = await agent("Critic").ask(draft);
const more = await agent("Tester").ask(notes);
phase("Revise");
return await planner.ask(more);`;
  const diagram = VIEWS.causal(indexOf((await compile({ source })).check, source)!);
  expect(diagram.lanes!.map(({ title }) => title)).toEqual(["Planner", "Critic", "Tester"]);
  const columnsAt = async (paneWidth: number) => {
    const { boxes } = await layOut(diagram, paneWidth);
    const lefts = diagram.tiles.map(({ id }) => boxes.get(id)!.x);
    return lefts.map((left) => [...new Set(lefts)].indexOf(left));
  };
  expect(await columnsAt(800)).toEqual([0, 1, 2, 0]);
  expect(await columnsAt(300)).toEqual([0, 1, 1, 0]);
});

test("the members of a small fan-out stand in order", async () => {
  const source = `phase("Look");
const notes = await agent("Scout").ask("Look");
phase("Judge");
return await Promise.all([1, 2, 3].map((n) => agent(\`Judge \${n}\`).ask(notes)));`;
  const diagram = VIEWS.handoff(indexOf((await compile({ source })).check, source)!);
  const { boxes } = await layOut(diagram, 0);
  const place = (id: string) => boxes.get(id)!.y * 10_000 + boxes.get(id)!.x;
  const judges = diagram.tiles.slice(1).sort((a, b) => place(a.id) - place(b.id));
  expect(judges.map(({ title }) => title)).toEqual(["Judge 1", "Judge 2", "Judge 3"]);
});

test("however steps are linked, no arrow crosses a tile and every tile is in its lane", async () => {
  const places = fc.array(fc.tuple(fc.nat(3), fc.nat(5)), { minLength: 1, maxLength: 14, size: "max" });
  const ends = fc.array(fc.tuple(fc.nat(13), fc.nat(13)), { maxLength: 30, size: "max" });
  const named = (prefix, count) =>
    Array.from({ length: count }, (_, at) => ({ id: prefix + at, title: "", icon: "" }));
  const property = fc.asyncProperty(places, ends, fc.nat(1200), async (places, ends, paneWidth) => {
    const diagram = tidy({
      groups: named("phase", 4),
      lanes: named("lane", 6),
      tiles: places.map(([phase, lane], at) => ({
        id: `${at}`,
        shape: at % 3 ? "step" : "read",
        parent: phase ? `phase${phase}` : undefined,
        lane: `lane${lane}`,
        title: "",
        sites: [],
        steps: [],
      })),
      links: ends.map(([from, to]) => ({
        from: `${from}`,
        to: `${to}`,
        style: from % 2 ? "data" : "order",
        meaning: "",
      })),
    });
    for (const each of [diagram, fold(diagram, ["phase1"])])
      expect(await faultsOf(each, paneWidth)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
