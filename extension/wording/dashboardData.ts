import { t } from "@vscode/l10n";
import type { Json } from "../base/json";
import { gist } from "./gist";

export interface Field {
  /** A dot path into a reported item. */
  field: string;
  label?: string;
  unit?: string;
}

export interface ChartSpec {
  type?: "line" | "bar" | "scatter";
  x: Field;
  y: Field | Field[];
  scale?: "linear" | "log";
  baseline?: Field;
}

export interface TableSpec {
  columns: Field[];
  key?: string;
}

export interface MetricsSpec {
  metrics: Field[];
}

export interface BoardSpec {
  key: string;
  status: string;
  columns: string[];
  cardTitle?: string;
  detail?: Field[];
}

export interface GraphSpec {
  key: string;
  dependsOn: string;
  status: string;
  label?: string;
  group?: string;
}

export function reader(path: string): (item: Json) => Json | undefined {
  const keys = path.split(".");
  const member = (holder: Json | undefined, key: string) =>
    typeof holder === "object" && holder !== null && Object.hasOwn(holder, key)
      ? (holder as Record<string, Json>)[key]
      : undefined;
  return (item) => keys.reduce(member, item);
}

export function labelOf({ field, label = field }: Field): string {
  return label;
}

export function labelWithUnit(field: Field): string {
  return field.unit ? `${labelOf(field)} (${field.unit})` : labelOf(field);
}

const NUMBERS: Intl.NumberFormatOptions = {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
  useGrouping: "min2",
};
/** Made on first use, since a process's first formatter takes long enough to slow activation. */
let numbers: Intl.NumberFormat | undefined;

/** Such a number names a thing, so it takes no thousands comma. */
const NAMING_FIELD =
  /(^|[._-])(id|key|line|port|pid|pr|issue|ticket|number|code|year|build)$|[a-z](Id|ID|Number|Code)$/;

export const isNamingField = (field: string) => NAMING_FIELD.test(field);

/** `field` is the path at which the value was found. */
export function cellText(value: Json | undefined, field = ""): string {
  if (value === undefined || value === null) return "–";
  if (typeof value !== "number") return gist(value, 600) || (value === "" ? "" : "–");
  if (Number.isInteger(value) && isNamingField(field)) return String(value);
  return (numbers ??= new Intl.NumberFormat("en", NUMBERS)).format(value);
}

/** A later item with an equal key takes the earlier one's place. An item with no key stands alone. */
export function latestByKey(items: Json[], key: string | undefined): Json[] {
  if (key === undefined) return items;
  const keyOf = reader(key);
  const rows = new Map<unknown, Json>();
  for (const item of items) {
    const value = keyOf(item);
    rows.set(value === undefined ? Symbol() : JSON.stringify(value), item);
  }
  return [...rows.values()];
}

export function latestValue(items: Json[], { field }: Field): Json | undefined {
  const read = reader(field);
  return read(items.findLast((item) => read(item) !== undefined) ?? null);
}

export function boardColumns(spec: BoardSpec, items: Json[]): { name: string; cards: Json[] }[] {
  const statusOf = reader(spec.status);
  const columns = new Map(spec.columns.map((name) => [name, [] as Json[]]));
  const otherName = columns.has("other") ? "other" : t("other");
  const other = columns.get(otherName) ?? [];
  for (const card of latestByKey(items, spec.key)) {
    const status = statusOf(card);
    (columns.get(typeof status === "string" ? status : JSON.stringify(status)) ?? other).push(card);
  }
  if (other.length > 0) columns.set(otherName, other);
  return [...columns].map(([name, cards]) => ({ name, cards }));
}

export interface ChartData {
  xs: number[];
  /** For bars, or an x that is not a number: what each position stands for. */
  categories?: string[];
  series: (number | null)[][];
  baseline?: number;
}

export function chartData(spec: ChartSpec, items: Json[]): ChartData {
  const xOf = reader(spec.x.field);
  const plottable = (value: Json | undefined) =>
    typeof value === "number" && (spec.scale !== "log" || value > 0) ? value : null;
  const points = items.map((item) => ({ item, x: xOf(item) ?? null })).filter(({ x }) => x !== null);
  const isNumeric = points.every(({ x }) => typeof x === "number");
  // Asks finish in any order, and a line has to run from left to right.
  if (isNumeric) points.sort((a, b) => Number(a.x) - Number(b.x));
  const categories =
    isNumeric && spec.type !== "bar" ? undefined : points.map(({ x }) => cellText(x, spec.x.field));
  const plotted = points.map(({ item }) => item);
  const baselineOf = reader(spec.baseline?.field ?? "");
  const firstWithBaseline = spec.baseline && items.find((item) => plottable(baselineOf(item)) !== null);
  return {
    xs: points.map(({ x }, at) => (categories ? at : Number(x))),
    categories,
    series: [spec.y].flat().map(({ field }) => plotted.map(reader(field)).map(plottable)),
    baseline: firstWithBaseline === undefined ? undefined : (baselineOf(firstWithBaseline) as number),
  };
}
