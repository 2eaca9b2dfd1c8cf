// Finds room between the arrows for the titles of frames and the labels of links.
import type { ElkPoint } from "elkjs/lib/elk-api";
import type { Box } from "./layout";

export const LABEL_HEIGHT = 16;
const LABEL_CHARACTER = 6.7;
const TITLE_CHARACTER = 7.4;
const WIDEST_LABEL = 280;
const NARROWEST_LABEL = 56;
const CLEARANCE = 7;
const BAND = 64;

/** In the widths of a Latin letter. */
const lengthOf = (text: string) => text.length + (text.match(/[\u2e80-\ud7ff\uff00-\uffef]/g)?.length ?? 0);

export const labelWidth = (label: string) =>
  Math.min(WIDEST_LABEL, Math.ceil(lengthOf(label) * LABEL_CHARACTER) + 2);

export function segmentsOf(points: ElkPoint[]): Box[] {
  return points.slice(1).map((b, at) => {
    const a = points[at]!;
    return {
      x: Math.min(a.x, b.x),
      y: Math.min(a.y, b.y),
      width: Math.abs(a.x - b.x),
      height: Math.abs(a.y - b.y),
    };
  });
}

/** What is already drawn, by height, so that placing a text looks only at what is near it. */
export class Page {
  private readonly bands = new Map<number, Box[]>();

  constructor(private readonly width: number) {}

  private bandsOf({ y, height }: Pick<Box, "y" | "height">): number[] {
    const first = Math.floor(y / BAND);
    return Array.from({ length: Math.floor((y + height) / BAND) - first + 1 }, (_, at) => first + at);
  }

  take(box: Box): void {
    for (const band of this.bandsOf(box)) if (!this.bands.get(band)?.push(box)) this.bands.set(band, [box]);
  }

  /** The free stretches of a strip, from left to right. */
  private gapsIn({ x, y, width, height }: Box): Box[] {
    const blocking = this.bandsOf({ y, height })
      .flatMap((band) => this.bands.get(band) ?? [])
      .filter((box) => box.y < y + height && box.y + box.height > y)
      .sort((a, b) => a.x - b.x);
    const gaps: Box[] = [];
    let start = x;
    for (const box of [...blocking, { x: Infinity, width: 0 }]) {
      const end = Math.min(box.x - CLEARANCE, x + width);
      if (end > start) gaps.push({ x: start, y, width: end - start, height });
      start = Math.max(start, box.x + box.width + CLEARANCE);
    }
    return gaps;
  }

  /** The first stretch of a frame's heading that holds its title, or else the widest. */
  placeTitle(title: string, heading: Box): Box {
    const wanted = lengthOf(title) * TITLE_CHARACTER + 26;
    const gaps = this.gapsIn(heading);
    const widest = gaps.reduce((a, b) => (b.width > a.width ? b : a), { ...heading, width: 0 });
    return gaps.find(({ width }) => width >= wanted) ?? widest;
  }

  /** Beside an arrow, as near its lower end as there is room. `points` lead downwards. */
  placeLabel(label: string, points: ElkPoint[]): Box | undefined {
    const wanted = labelWidth(label);
    const upright = segmentsOf(points).filter(({ height }) => height >= LABEL_HEIGHT);
    const spots = upright.toReversed().flatMap(({ x, y, height }) =>
      [y + height - LABEL_HEIGHT - 3, y + 3].flatMap((top) => {
        const gaps = this.gapsIn({ x: 0, y: top, width: this.width, height: LABEL_HEIGHT });
        const right = gaps.find((gap) => Math.abs(gap.x - x - CLEARANCE) < 1);
        const left = gaps.find((gap) => Math.abs(gap.x + gap.width + CLEARANCE - x) < 1);
        const shortOf = ({ width }: Box) => Math.min(wanted, width);
        return [
          ...(right ? [{ ...right, width: shortOf(right) }] : []),
          ...(left ? [{ ...left, x: left.x + left.width - shortOf(left), width: shortOf(left) }] : []),
        ];
      }),
    );
    const widest = spots.reduce<Box | undefined>(
      (a, b) => (!a || b.width > a.width * 1.3 ? b : a),
      undefined,
    );
    if (!widest || widest.width < Math.min(wanted, NARROWEST_LABEL)) return undefined;
    this.take(widest);
    return widest;
  }
}
