// A dashboard's current state as rows of text, for the hosts that cannot draw it.
import { t } from "@vscode/l10n";
import type { Json } from "../base/json";
import { groupBy } from "../base/groupBy";
import type { ArtifactVersion } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import { latestArtifacts } from "../protocol/state/selectors";
import {
  boardColumns,
  type BoardSpec,
  cellText,
  type ChartSpec,
  type Field,
  type GraphSpec,
  labelOf,
  labelWithUnit,
  latestByKey,
  latestValue,
  type MetricsSpec,
  reader,
  type TableSpec,
} from "./dashboardData";

export interface TextTable {
  header: string[];
  rows: string[][];
}

export interface Dashboard extends TextTable {
  artifact: ArtifactVersion;
  title: string;
  /** All that was reported to it. */
  items: Json[];
}

const fieldsAt = (...paths: (string | undefined)[]) => paths.flatMap((field) => (field ? { field } : []));

export function currentState(
  { kind, spec: declared }: ArtifactVersion,
  items: Json[],
  cell = cellText,
): TextTable {
  const tableOf = (fields: Field[], shown: Json[]) => {
    const readers = fields.map(
      ({ field }) =>
        (item: Json) =>
          cell(reader(field)(item), field),
    );
    return {
      header: fields.map(labelWithUnit),
      rows: shown.map((item) => readers.map((read) => read(item))),
    };
  };
  // The engine checked the spec against its kind when the script declared it.
  const spec: unknown = declared;
  switch (kind) {
    case "table": {
      const { columns, key } = spec as TableSpec;
      return tableOf(columns, latestByKey(items, key));
    }
    case "chart": {
      const { x, y } = spec as ChartSpec;
      const xOf = reader(x.field);
      const points = items.filter((item) => (xOf(item) ?? null) !== null);
      if (points.every((item) => typeof xOf(item) === "number"))
        points.sort((a, b) => Number(xOf(a)) - Number(xOf(b)));
      return tableOf([x, y].flat(), points);
    }
    case "board": {
      const board = spec as BoardSpec;
      const cards = boardColumns(board, items).flatMap((column) => column.cards);
      return tableOf(
        [...fieldsAt(board.status, board.cardTitle ?? board.key), ...(board.detail ?? [])],
        cards,
      );
    }
    case "graph": {
      const { key, label, group, status, dependsOn } = spec as GraphSpec;
      return tableOf(fieldsAt(key, label, group, status, dependsOn), latestByKey(items, key));
    }
    default: {
      const row = (metric: Field) => [
        labelOf(metric),
        `${cell(latestValue(items, metric), metric.field)} ${metric.unit ?? ""}`.trim(),
      ];
      return { header: [t("Metric"), t("Value")], rows: (spec as MetricsSpec).metrics.map(row) };
    }
  }
}

export function dashboardsOf(state: RunState): Dashboard[] {
  const reports = groupBy(state.reports, ({ artifactId }) => artifactId);
  return latestArtifacts(state)
    .filter(({ spec }) => spec)
    .map((artifact) => {
      const items = (reports.get(artifact.artifactId) ?? []).map(({ item }) => item);
      return {
        artifact,
        title: artifact.title ?? artifact.artifactId,
        items,
        ...currentState(artifact, items),
      };
    });
}
