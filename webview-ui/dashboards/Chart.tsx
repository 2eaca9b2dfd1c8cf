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
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);
const BAR_SHARE = 0.7;
const TICK_LENGTH = 14;

const themed = (name: string) => getComputedStyle(document.body).getPropertyValue(name);

/** Paths differ at their ends, and most other names at their starts. */
function tickLabel(name: string): string {
  return name.length > TICK_LENGTH && name.includes("/")
    ? `…${name.slice(-TICK_LENGTH)}`
    : oneLine(name, TICK_LENGTH);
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

function optionsOf(spec: ChartSpec, width: number, latest: () => ChartData): uPlot.Options {
  const ys = [spec.y].flat();
  const { categories } = latest();
  const stroke = themed("--vscode-foreground");
  const lines = { stroke: "rgba(128, 128, 128, 0.2)", width: 1 };
  const axis = { stroke, font: `11px ${themed("--vscode-font-family")}`, grid: lines, ticks: lines };
  const nameAt = (x: number) => (categories ? (latest().categories?.[x] ?? "") : cellText(x));
  const series = ys.map((y, at): uPlot.Series => {
    const colour = themed(`--vscode-charts-${COLOURS[at % COLOURS.length]}`);
    const shapes = {
      line: { width: 2, dash: DASHES[at % DASHES.length], spanGaps: true },
      bar: { fill: colour, paths: bars(at, ys.length), points: { show: false } },
      scatter: { paths: () => null, points: { show: true, size: 7, fill: colour } },
    };
    return { label: labelWithUnit(y), stroke: colour, ...shapes[spec.type ?? "line"] };
  });
  if (spec.baseline)
    series.push({ label: labelWithUnit(spec.baseline), stroke, dash: [4, 4], points: { show: false } });
  const fromZero: uPlot.Range.Function = (_plot, min, max) =>
    uPlot.rangeNum(Math.min(0, min), Math.max(0, max), 0.1, true);
  return {
    width,
    height: HEIGHT,
    scales: {
      x: { time: false, ...(categories && { range: (_plot, min, max) => [min - 0.5, max + 0.5] }) },
      y: spec.scale === "log" ? { distr: 3 } : spec.type === "bar" ? { range: fromZero } : {},
    },
    cursor: { drag: { x: false, y: false } },
    series: [
      { label: labelWithUnit(spec.x), value: (_plot, x: number | null) => (x === null ? "--" : nameAt(x)) },
      ...series,
    ],
    axes: [
      {
        ...axis,
        ...(categories ? { size: 84, space: 24, rotate: 35, incrs: WHOLE_STEPS } : { size: 30, space: 70 }),
        values: (_plot, ticks) => ticks.map((x) => tickLabel(nameAt(x))),
      },
      { ...axis, size: 60 },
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
  }, [spec, width, theme, !data.categories]);
  const label = t(
    "Chart of {0} by {1}, {2}",
    listed([spec.y].flat().map(labelWithUnit)),
    labelWithUnit(spec.x),
    plural(data.xs.length, "point"),
  );
  return <div ref={element} class="chart" role="img" aria-label={label} />;
}
