import type { ElkPoint } from "elkjs/lib/elk-api";
import { classes } from "../components/controls";
import type { LinkStyle } from "./diagram";
import { placed } from "./TileView";
import type { Drawing } from "./layout/useLayout";

const CORNER = 7;

/** Each style has its own dash and head, so that none is told apart by colour alone. Heads point along +x. */
const HEADS: Record<LinkStyle, string> = {
  data: "M0 0L-8 -4V4Z",
  control: "M0 0L-5 -4L-10 0L-5 4Z",
  order: "M-6 -4L0 0L-6 4",
  doubtful: "M-6 -4L0 0L-6 4",
  round: "M-6 -4L0 0L-6 4",
  queue: "M-6 -3H0V3H-6Z",
  back: "M0 0L-8 -4L-6 0L-8 4Z",
  parallel: "M-5 -4L0 0L-5 4M-9 -4L-4 0L-9 4",
  failure: "M-7 -3.5L0 3.5M-7 3.5L0 -3.5",
};

function towards(from: ElkPoint, to: ElkPoint): string {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const share = Math.min(CORNER / length, 0.5);
  return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
}

function roundedPath(points: ElkPoint[]): string {
  const segment = (point: ElkPoint, at: number) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${towards(point, before)}Q${point.x} ${point.y} ${towards(point, after)}`;
  };
  return points.map(segment).join("");
}

export function Arrow({
  style,
  points,
  emphasis,
}: {
  style: LinkStyle;
  points: ElkPoint[];
  emphasis?: string;
}) {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) return null;
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  return (
    <g class={classes("arrow", style, emphasis)}>
      <path class="shaft" d={roundedPath(points)} />
      <path class="head" d={HEADS[style]} transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
    </g>
  );
}

interface LinksProps {
  drawing: Drawing;
  selected?: string;
  /** Arrows wholly above or below these are left out. */
  top: number;
  bottom: number;
}

export function Links({ drawing: { diagram, layout }, selected, top, bottom }: LinksProps) {
  const touchedLast = diagram.links
    .map((link, at) => ({
      link,
      ...layout.routes[at]!,
      touched: link.from === selected || link.to === selected,
    }))
    .filter(({ points }) => points.some(({ y }) => y > top) && points.some(({ y }) => y < bottom))
    .sort((a, b) => Number(a.touched) - Number(b.touched));
  // With a tile selected, the arrows of the others step back.
  const emphasisOf = (touched: boolean) => (touched ? "touched" : selected ? "faint" : undefined);
  return (
    <>
      <svg class="links" width={layout.width} height={layout.height} aria-hidden="true">
        {touchedLast.map(({ link, points, touched }) => (
          <Arrow style={link.style} points={points} emphasis={emphasisOf(touched)} />
        ))}
      </svg>
      {touchedLast.map(
        ({ link, label }) =>
          label && (
            <span class="link-label ellipsis" style={placed(label)} title={link.label}>
              {link.label}
            </span>
          ),
      )}
    </>
  );
}
