import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Json } from "../../extension/base/json";
import { plural } from "../../extension/wording/words";
import { useSize } from "../components/useSize";
import { oneLine } from "../../extension/wording/text";
import { listed } from "../words";
import {
  cellText,
  type ChartData,
  chartData,
  type ChartSpec,
  labelWithUnit,
} from "../../extension/wording/dashboardData";

const HEIGHT = 250;
const COLOURS = ["blue", "yellow", "green", "purple", "red"];
const DASHES = [[], [8, 3], [2, 3], [10, 3, 2, 3]];
const WHOLE_STEPS = Array.from({ length: 16 }, (_, power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
).flat();
const BAR_SHARE = 0.7;
const TICK_LENGTH = 14;
/** Fewer bars than this keep its width, in the middle of the chart. */
const FEWEST_SLOTS = 4;
const LETTER_WIDTH = 7;
const TICK_ROOM = 20;
/** Every digit, since neighbouring ticks may differ only in their last. */
const TICKS = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, useGrouping: "min2" });

const themed = (name: string) => getComputedStyle(document.body).getPropertyValue(name);

/** Paths differ at their ends, and most other names at their starts. */
function tickLabel(name: string): string {
  return name.length > TICK_LENGTH && name.includes("/")
    ? `…${name.slice(-TICK_LENGTH)}`
    : oneLine(name, TICK_LENGTH);
}

function widest(labels: (string | null)[] | null, font: string): number {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d")!;
  ruler.font = font;
  return Math.ceil(Math.max(0, ...(labels ?? []).map((label) => ruler.measureText(label ?? "").width)));
}

/** uPlot would stretch a single position to a range of 100, and draw its bar as a hairline. */
function slotRange(count: number): uPlot.Range.MinMax {
  const margin = 0.5 + Math.max(0, FEWEST_SLOTS - count) / 2;
  return [-margin, count - 1 + margin];
}

function bars(position: number, count: number): uPlot.Series.PathBuilder {
  const width = BAR_SHARE / count;
  return uPlot.paths.bars!({
    disp: {
      x0: {
        unit: 1,
        values: (plot) => Array.from(plot.data[0], (x) => x - BAR_SHARE / 2 + position * width),
      },
      size: { unit: 1, values: () => [width] },
    },
  });
}

/** Whether the x axis has only whole numbers, and whether its names are too many to lie flat. */
function xShapeOf({ xs, categories }: ChartData, width: number) {
  const slot = (width - 120) / Math.max(FEWEST_SLOTS, xs.length);
  return {
    isWhole: xs.every(Number.isInteger),
    isSlanted: !!categories?.some((name) => tickLabel(name).length * LETTER_WIDTH > slot),
  };
}

function optionsOf(spec: ChartSpec, width: number, latest: () => ChartData): uPlot.Options {
  const ys = [spec.y].flat();
  const { categories } = latest();
  const { isWhole, isSlanted } = xShapeOf(latest(), width);
  const stroke = themed("--vscode-foreground");
  const lines = { stroke: "rgba(128, 128, 128, 0.2)", width: 1 };
  const axis = { stroke, font: `11px ${themed("--vscode-font-family")}`, grid: lines, ticks: lines };
  const nameAt = (x: number) => (categories ? (latest().categories?.[x] ?? "") : cellText(x, spec.x.field));
  const xTick = (x: number) =>
    categories ? tickLabel(nameAt(x)) : Number.isInteger(x) ? nameAt(x) : TICKS.format(x);
  const xWidth = () => widest([latest().xs[0] ?? 0, latest().xs.at(-1) ?? 0].map(xTick), axis.font);
  /** With the mouse away, the legend reads the last point. */
  const legend =
    (words: (value: number) => string): uPlot.Series.Value =>
    (plot, _value, seriesIndex, at: number | null) => {
      const value = plot.data[seriesIndex]?.at(at ?? -1);
      return value === undefined || value === null ? "–" : words(value);
    };
  const value = legend((y) => TICKS.format(Number(y.toPrecision(12))));
  const series = ys.map((y, at): uPlot.Series => {
    const colour = themed(`--vscode-charts-${COLOURS[at % COLOURS.length]}`);
    const shapes = {
      line: { width: 2, dash: DASHES[at % DASHES.length], spanGaps: true },
      bar: { fill: colour, paths: bars(at, ys.length), points: { show: false } },
      scatter: { paths: () => null, points: { show: true, size: 7, fill: colour } },
    };
    return { label: labelWithUnit(y), value, stroke: colour, ...shapes[spec.type ?? "line"] };
  });
  if (spec.baseline)
    series.push({
      label: labelWithUnit(spec.baseline),
      value,
      stroke,
      dash: [4, 4],
      points: { show: false },
    });
  const fromZero: uPlot.Range.Function = (_plot, min, max) =>
    uPlot.rangeNum(Math.min(0, min), Math.max(0, max), 0.1, true);
  return {
    width,
    height: HEIGHT,
    scales: {
      x: { time: false, ...(categories && { range: () => slotRange(latest().xs.length) }) },
      y: spec.scale === "log" ? { distr: 3 } : spec.type === "bar" ? { range: fromZero } : {},
    },
    padding: [null, () => (categories ? (isSlanted ? 40 : 8) : xWidth() / 2 + 8), null, null],
    cursor: { drag: { x: false, y: false } },
    series: [{ label: labelWithUnit(spec.x), value: legend(nameAt) }, ...series],
    axes: [
      {
        ...axis,
        ...(isSlanted ? { size: 84, rotate: 35 } : { size: 30 }),
        ...(isWhole && { incrs: WHOLE_STEPS }),
        space: () => (categories ? 24 : Math.max(70, xWidth() + 2 * TICK_ROOM)),
        values: (_plot, ticks) => ticks.map(xTick),
      },
      {
        ...axis,
        // A logarithmic axis leaves some ticks unlabelled, as null.
        values: (_plot, ticks: (number | null)[]) => ticks.map((y) => (y === null ? "" : TICKS.format(y))),
        size: (_plot, labels) => widest(labels, axis.font) + TICK_ROOM,
      },
    ],
  };
}

/** Goes up when the editor's theme changes, since a canvas does not follow CSS. */
function useThemeRevision(): number {
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    const observer = new MutationObserver(() => setRevision((last) => last + 1));
    observer.observe(document.documentElement, { attributeFilter: ["style"] });
    return () => observer.disconnect();
  }, []);
  return revision;
}

export function Chart({ spec, items }: { spec: ChartSpec; items: Json[] }) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const { width } = useSize(element);
  const theme = useThemeRevision();
  const data = useMemo(() => chartData(spec, items), [spec, items.length]);
  const { isWhole, isSlanted } = useMemo(() => xShapeOf(data, width), [data, width]);
  const latest = useRef(data);
  latest.current = data;
  const columns = ({ xs, series, baseline }: ChartData): uPlot.AlignedData =>
    spec.baseline ? [xs, ...series, xs.map(() => baseline ?? null)] : [xs, ...series];

  useEffect(() => plot.current?.setData(columns(data)), [data]);
  useEffect(() => {
    if (width === 0) return undefined;
    const made = (plot.current = new uPlot(
      optionsOf(spec, width, () => latest.current),
      columns(data),
      element.current!,
    ));
    return () => made.destroy();
  }, [spec, width, theme, !data.categories, isWhole, isSlanted]);
  const label = t(
    "Chart of {0} by {1}, {2}",
    listed([spec.y].flat().map(labelWithUnit)),
    labelWithUnit(spec.x),
    plural(data.xs.length, "point"),
  );
  return <div ref={element} class="chart" role="img" aria-label={label} />;
}
