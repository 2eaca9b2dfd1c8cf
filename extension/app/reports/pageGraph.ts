// The script's steps as a picture, each with what the run made of it. The page has no script, so it is laid out here.
import { createRequire } from "node:module";
import path from "node:path";
import { t } from "@vscode/l10n";
import type { ElkExtendedEdge, ElkNode } from "elkjs/lib/elk-api";
import { groupBy } from "../../base/groupBy";
import { siteOf } from "../../protocol/events";
import type { CausalGraph, GraphStep } from "../../protocol/graphs";
import type { StepState } from "../../protocol/state/runState";
import { addUsage, noUsage } from "../../protocol/usage";
import { oneLine } from "../../wording/text";
import { formatCost, formatCount, plural } from "../../wording/words";
import { type Html, markup } from "./html";
import type { ReportSource } from "./source";

const TILE = { width: 250, height: 50 };
const READ_HEIGHT = 30;
/** In Latin letters. A Chinese character takes two. */
const TILE_LETTERS = 34;
/** Past this, a picture is hard to read, so only the phases are drawn. A script that has few may go further. */
const MOST_STEPS = { withPhases: 24, without: 120 };
const SPACING = { "elk.spacing.nodeNode": "20", "elk.layered.spacing.nodeNodeBetweenLayers": "28" };

interface Tile {
  id: string;
  frame?: string;
  title: string;
  /** What the run did there. Absent for a read, which is not counted. */
  steps?: StepState[];
}

interface Drawing {
  frames: { id: string; name: string }[];
  tiles: Tile[];
  arrows: { from: string; to: string; kind: string }[];
}

/** Every phase tends to feed all the later ones. An arrow is left out if two others lead there by way of a phase between. */
function withoutShortcuts(arrows: Drawing["arrows"], order: string[]): Drawing["arrows"] {
  const joined = new Set(arrows.map(({ from, to }) => `${from} ${to}`));
  const between = (from: string, to: string) =>
    order.slice(order.indexOf(from) + 1, Math.max(0, order.indexOf(to)));
  return arrows.filter(
    ({ from, to }) =>
      !between(from, to).some((via) => joined.has(`${from} ${via}`) && joined.has(`${via} ${to}`)),
  );
}

function drawingOf(
  { phases, lanes, steps, edges, phaseEdges }: CausalGraph,
  { state }: ReportSource,
): Drawing {
  const ran = Object.values(state.steps);
  if (steps.length > (phases.length > 2 ? MOST_STEPS.withPhases : MOST_STEPS.without)) {
    const byPhase = groupBy(ran, ({ phase }) => phase);
    const named = phases.filter(({ id }) => id !== "unphased");
    const tiles = named.map(({ id, name }) => ({
      id,
      title: name,
      // A phase that only read was entered, and has no steps to count.
      steps: byPhase.get(name) ?? (state.phases.includes(name) ? undefined : []),
    }));
    return {
      frames: [],
      tiles,
      arrows: withoutShortcuts(
        phaseEdges,
        named.map(({ id }) => id),
      ),
    };
  }
  const bySite = groupBy(ran, ({ nodeId }) => siteOf(nodeId));
  const copies = groupBy(steps, ({ siteId }) => siteId);
  // A site in a helper is drawn once for each subagent and phase, and each copy counts its own steps.
  const isOf = (tile: GraphStep, { phase, input }: StepState) =>
    copies.get(tile.siteId)!.length === 1 ||
    ((phase === undefined || phase === phases.find(({ id }) => id === tile.phase)?.name) &&
      (input.kind !== "ask" || siteOf(input.actorId) === tile.lane));
  const tiles = steps.map((step): Tile => {
    const own = (bySite.get(step.siteId) ?? []).filter((each) => isOf(step, each));
    const lane = step.kind === "ask" && lanes.find(({ id }) => id === step.lane);
    const title = lane ? lane.label + (lane.partial ? "…" : "") : step.label;
    return {
      id: step.id,
      frame: step.phase,
      title,
      steps: step.kind === "world-read" && own.length === 0 ? undefined : own,
    };
  });
  const frames = phases.filter(({ id }) => id !== "unphased" && tiles.some(({ frame }) => frame === id));
  return { frames, tiles, arrows: edges };
}

async function layOut({ frames, tiles, arrows }: Drawing, distDir: string): Promise<ElkNode> {
  const boxes = groupBy(tiles, ({ frame }) => frames.find(({ id }) => id === frame)?.id);
  const childrenOf = (frame?: string) =>
    (boxes.get(frame) ?? []).map(({ id, steps }) => ({
      id,
      ...TILE,
      ...(!steps && { height: READ_HEIGHT }),
    }));
  const ids = new Set(tiles.map(({ id }) => id));
  const drawn = arrows.filter(({ from, to }) => from !== to && ids.has(from) && ids.has(to));
  const isData = ({ kind }: { kind: string }) => Number(kind === "data");
  drawn.sort((a, b) => isData(a) - isData(b));
  // Of several arrows between two tiles, the one that passes a result is kept.
  const distinct = new Map(drawn.map((arrow) => [`${arrow.from} ${arrow.to}`, arrow]));
  // An arrow to the next round is laid out as if it pointed forwards, so that a loop does not turn the order over.
  const edges = [...distinct.values()].map(({ from, to, kind }, index): ElkExtendedEdge => {
    const [source, target] = kind === "carry" ? [to, from] : [from, to];
    return { id: `${kind} ${index}`, sources: [source], targets: [target] };
  });
  const { default: Elk } = await import("elkjs/lib/elk-api");
  // The panels' copy of the engine serves here too.
  const { Worker } = createRequire(path.join(distDir, "cli.js"))("./webview/layout.min.js") as {
    Worker: new () => never;
  };
  return new Elk({ workerFactory: () => new Worker() }).layout({
    id: "root",
    layoutOptions: {
      ...SPACING,
      "elk.direction": "DOWN",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
      "elk.padding": "[top=2,left=2,bottom=2,right=2]",
    },
    children: [
      ...childrenOf(),
      ...frames.map(({ id }) => ({
        id,
        children: childrenOf(id),
        layoutOptions: { ...SPACING, "elk.padding": "[top=34,left=14,bottom=14,right=14]" },
      })),
    ],
    edges,
  });
}

function fitted(text: string, letters: number): string {
  const characters = [...oneLine(text, letters + 1)];
  let left = letters;
  const over = characters.findIndex((character) => (left -= character > "\u2e7f" ? 2 : 1) < 0);
  return over < 0 ? characters.join("") : `${characters.slice(0, over - 1).join("")}…`;
}

function tileOf({ title, steps }: Tile, { x = 0, y = 0, width, height }: ElkNode): Html {
  const count = (status: string) => steps?.filter((step) => step.status === status).length ?? 0;
  const [done, failed] = [count("completed"), count("failed")];
  const usage = (steps ?? []).reduce((sum, step) => addUsage(sum, step.usage), noUsage());
  const facts = [
    steps?.length === 0 ? t("not reached") : t("{0} done", formatCount(done)),
    failed > 0 && t("{0} failed", formatCount(failed)),
    usage.requests > 0 && (usage.costUsd === undefined ? plural(usage.tokens, "token") : formatCost(usage)),
  ]
    .filter(Boolean)
    .join(" · ");
  const look = !steps
    ? "read"
    : failed > 0
      ? "failed"
      : done > 0 && done === steps.length
        ? "completed"
        : "idle";
  return markup`<g class="tile ${look}" transform="translate(${x} ${y})"><title>${title}</title>
<rect width="${width}" height="${height}" rx="6"/><text x="12" y="20" class="name">${fitted(title, TILE_LETTERS)}</text>
${steps && markup`<text x="12" y="38" class="facts">${fitted(facts, TILE_LETTERS + 4)}</text>`}</g>`;
}

function arrowOf({ id, sections = [] }: ElkExtendedEdge): Html {
  const [kind] = id.split(" ");
  const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
    startPoint,
    ...bendPoints,
    endPoint,
  ]);
  if (kind === "carry") points.reverse();
  return markup`<polyline class="${kind}" points="${points.map(({ x, y }) => `${x},${y}`).join(" ")}"/>`;
}

export async function graphPicture(source: ReportSource): Promise<Html | undefined> {
  const causal = source.state.origin!.script.graphs?.causal;
  if (!causal?.steps.length) return undefined;
  const drawing = drawingOf(causal, source);
  if (drawing.tiles.length === 0) return undefined;
  const { width = 0, height = 0, children = [], edges = [] } = await layOut(drawing, source.distDir);
  const boxes = new Map(
    children.flatMap((box) => [box, ...(box.children ?? [])]).map((box) => [box.id, box]),
  );
  const frames = drawing.frames.map(({ id }) => {
    const { x = 0, y = 0, width = 0, height } = boxes.get(id)!;
    return markup`<g class="frame" transform="translate(${x} ${y})"><rect width="${width}" height="${height}" rx="8"/></g>`;
  });
  // Above the arrows, which may cross them.
  const names = drawing.frames.map(({ id, name }) => {
    const { x = 0, y = 0, width = 0 } = boxes.get(id)!;
    return markup`<text class="phase" x="${x + 14}" y="${y + 21}">${fitted(name, Math.floor((width - 28) / 7))}</text>`;
  });
  return markup`<svg role="img" aria-label="${t("Graph")}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${frames}${edges.map(arrowOf)}${names}${drawing.tiles.map((tile) => tileOf(tile, boxes.get(tile.id)!))}</svg>`;
}
