import ELK from "elkjs/lib/elk.bundled.js";
import type { Library } from "../../extension/protocol/library";
import { compile } from "../../language-server/compiler";
import { nesting, type Diagram } from "../../webview-ui/graph/diagram";
import { gridLayout } from "../../webview-ui/graph/layout/gridLayout";
import type { Box, Layout } from "../../webview-ui/graph/layout/layout";
import { segmentsOf } from "../../webview-ui/graph/layout/texts";
import { indexOf } from "../../webview-ui/graph/ScriptIndex";
import { scripts } from "../fixtures/scripts/assemble.mjs";

const elk = new ELK();
/** Each example can be called by its name. */
const library: Library = (key) => {
  const name = key.replace("saved:", "");
  const source = scripts[`${name}.dwf.ts`];
  return { files: source ? [{ name, path: `${name}.dwf.ts`, source }] : [] };
};

export const indexed = (source: string) => indexOf(compile({ source }, library).check, source)!;

export async function layOut(diagram: Diagram, paneWidth: number) {
  const { request, read } = gridLayout(diagram, paneWidth);
  return read(await elk.layout(request));
}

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

/** Whatever is out of place, lies on something else, or has an arrow through it. */
export function faultsOf(diagram: Diagram, { boxes, titles, routes }: Layout): string[] {
  const box = (id: string) => boxes.get(id)!;
  const around = nesting(diagram);
  const faults = [];
  for (const { id, parent, lane } of diagram.tiles)
    for (const outer of [...around(parent), lane])
      if (boxes.has(outer) && !holds(box(outer), box(id))) faults.push(`${id} is outside ${outer}`);
  for (const { id, parent } of diagram.tiles)
    for (const group of diagram.groups)
      if (!around(parent).includes(group.id) && overlap(box(id), box(group.id)))
        faults.push(`${id} is in ${group.id}`);

  const texts: [string, Box][] = [
    ...diagram.tiles.map(({ id }) => [id, box(id)]),
    ...[...titles].map(([id, at]) => [`the title of ${id}`, at]),
    ...(diagram.lanes ?? [])
      .filter(({ id }) => boxes.has(id))
      .map(({ id }) => [id, { ...box(id), height: 26 }]),
    ...routes.flatMap(({ label }, at) => (label ? [[diagram.links[at].label, label]] : [])),
  ];
  texts.forEach(([name, at], index) => {
    for (const [other, there] of texts.slice(0, index))
      if (overlap(at, there)) faults.push(`${name} overlaps ${other}`);
  });
  diagram.links.forEach(({ from, to, leaves }, at) => {
    const { points } = routes[at];
    const [start, end] = [points[0], points.at(-1)].map((point) => ({ ...point, width: 0, height: 0 }));
    if (!overlap(start, box(leaves ?? from), -1) || !overlap(end, box(to), -1))
      faults.push(`${from} -> ${to} misses an end`);
    for (const segment of segmentsOf(points)) {
      if (Math.min(segment.width, segment.height) > 1) faults.push(`${from} -> ${to} is askew`);
      for (const [name, there] of texts)
        if (overlap(segment, there)) faults.push(`${from} -> ${to} crosses ${name}`);
    }
  });
  return faults;
}
