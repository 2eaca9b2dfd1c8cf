import type { ElkExtendedEdge, ElkNode } from "elkjs/lib/elk-api";
import type { Size } from "../../components/useSize";
import { type Tile, type Diagram, type Link, readingOrder } from "../diagram";
import type { Box, Layout, LayoutJob } from "./layout";

const SPACING = {
  "elk.spacing.nodeNode": "22",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": "10",
  "elk.layered.spacing.nodeNodeBetweenLayers": "28",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

const CROWDED_LINKS = 100;
/** For a frame with no arrows to follow. Its tiles keep their order and wrap, rather than fill one long row. */
const PACKED = {
  "elk.algorithm": "box",
  "elk.hierarchyHandling": "SEPARATE_CHILDREN",
  "elk.aspectRatio": "4",
};
/** Arrows that share an end run together, and rows are centred: straightening them walks a long graph sideways. */
const CROWDED = {
  "elk.layered.mergeEdges": "true",
  "elk.layered.thoroughness": "1",
  "elk.layered.nodePlacement.strategy": "SIMPLE",
};

function sizeOf(tile: Tile): Size {
  if (tile.shape === "terminal") return { width: tile.title.length > 6 ? 116 : 84, height: 26 };
  if (tile.shape === "task") return { width: 190, height: 46 };
  if (tile.shape === "read") return { width: 220, height: 28 };
  return { width: 248, height: tile.shape === "folded" ? 46 : 64 };
}

/** Laid out as if it pointed forwards, so that a loop never turns the reading order upside down. */
function isReversed(link: Link, order: Map<string, number>): boolean {
  return link.style === "back" && order.get(link.from)! > order.get(link.to)!;
}

function requestOf(diagram: Diagram, order: Map<string, number>): ElkNode {
  const shared = { ...SPACING, ...(diagram.links.length > CROWDED_LINKS && CROWDED) };
  const root: ElkNode = {
    id: "root",
    children: [],
    layoutOptions: {
      ...shared,
      "elk.algorithm": "layered",
      "elk.direction": "DOWN",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
      "elk.padding": "[top=4,left=4,bottom=10,right=10]",
    },
  };
  const ends = new Set(diagram.links.flatMap(({ from, to }) => [from, to]));
  const linked = new Set(diagram.tiles.filter(({ id }) => ends.has(id)).map(({ parent }) => parent));
  const frames = new Map<string | undefined, ElkNode>();
  for (const { id } of diagram.groups) {
    const layoutOptions = {
      ...shared,
      ...(!linked.has(id) && PACKED),
      "elk.padding": "[top=34,left=14,bottom=16,right=16]",
    };
    frames.set(id, { id, children: [], layoutOptions });
    root.children!.push(frames.get(id)!);
  }
  for (const tile of diagram.tiles)
    (frames.get(tile.parent) ?? root).children!.push({ id: tile.id, ...sizeOf(tile) });
  root.edges = diagram.links.map((link, at): ElkExtendedEdge => {
    const [from, to] = isReversed(link, order) ? [link.to, link.from] : [link.from, link.to];
    const labels = link.label ? [{ text: link.label, width: link.label.length * 7 + 10, height: 16 }] : [];
    return { id: `link:${at}`, sources: [from], targets: [to], labels };
  });
  return root;
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

function readLayout(diagram: Diagram, order: Map<string, number>, root: ElkNode): Layout {
  const boxes = new Map<string, Box>();
  const collect = (node: ElkNode) => {
    boxes.set(node.id, boxOf(node));
    node.children?.forEach(collect);
  };
  root.children?.forEach(collect);
  const routes = (root.edges ?? []).map(({ sections = [], labels = [] }, at) => {
    const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]);
    if (isReversed(diagram.links[at]!, order)) points.reverse();
    return { points, label: labels[0] && boxOf(labels[0]) };
  });
  return { ...boxOf(root), boxes, routes };
}

/** Tiles flow downwards along their links, within the frames of their phases. */
export function flowLayout(diagram: Diagram): LayoutJob {
  const order = new Map(readingOrder(diagram).map((id, at) => [id, at]));
  return { request: requestOf(diagram, order), read: (answer) => readLayout(diagram, order, answer) };
}
