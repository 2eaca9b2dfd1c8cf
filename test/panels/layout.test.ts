import fs from "node:fs";
import { createRequire } from "node:module";
import ELK from "elkjs/lib/elk.bundled.js";
import { expect, test } from "vitest";
import { type Diagram, fold } from "../../webview-ui/graph/diagram";
import { type Box, layoutRequest, readLayout } from "../../webview-ui/graph/layout";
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

async function faultsOf(diagram: Diagram): Promise<string[]> {
  const { boxes, routes } = readLayout(diagram, await elk.layout(layoutRequest(diagram)));
  const box = (id: string) => boxes.get(id)!;
  const faults = [];
  const parts = [...diagram.groups, ...diagram.cards];
  for (const { id, parent } of parts) {
    if (parent && !holds(box(parent), box(id))) faults.push(`${id} is outside ${parent}`);
    for (const other of parts) {
      if (other.id < id && other.parent === parent && overlap(box(id), box(other.id)))
        faults.push(`${id} overlaps ${other.id}`);
    }
  }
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
      for (const { id } of diagram.cards)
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
    const everyOtherPhase = whole.groups
      .filter(({ kind }, at) => kind === "phase" && at % 2 === 0)
      .map(({ id }) => id);
    for (const diagram of [whole, fold(whole, everyOtherPhase)]) {
      expect(await faultsOf(diagram), name).toEqual([]);
      const drawn = new Set(diagram.cards.flatMap(({ sites }) => sites));
      expect(
        [...index.steps.values()].filter(({ siteId }) => !drawn.has(siteId)),
        name,
      ).toEqual([]);
    }
  }
});
