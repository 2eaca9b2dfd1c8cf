import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { ArtifactVersion } from "../../extension/protocol/events";
import { isJsonObject, type Json } from "../../extension/base/json";
import { formatCount } from "../../extension/wording/words";
import { Section } from "../components/controls";
import { FileLink, LinkedText } from "../components/FileLink";
import { placeOf } from "../../extension/protocol/fileReferences";
import { usePage } from "../components/paging";
import { SaveButton } from "../components/SaveButton";
import { Chart } from "./Chart";
import {
  boardColumns,
  type BoardSpec,
  cellText,
  type ChartSpec,
  type GraphSpec,
  isNamingField,
  labelOf,
  labelWithUnit,
  latestByKey,
  latestValue,
  type MetricsSpec,
  reader,
  type TableSpec,
} from "../../extension/wording/dashboardData";
import { TaskGraph } from "./TaskGraph";

function Cell({ item, path }: { item: Json; path: string }) {
  const place = isJsonObject(item) ? placeOf(item) : undefined;
  const text = cellText(reader(path)(item), path);
  return place?.pathKey === path ? (
    <FileLink {...place.reference}>{text}</FileLink>
  ) : (
    <LinkedText text={text} />
  );
}

function Table({ spec, items }: { spec: TableSpec; items: Json[] }) {
  const { shown, pager } = usePage(latestByKey(items, spec.key), 20);
  const looks = spec.columns.map(({ field }) => {
    const cells = shown.map(reader(field));
    if (typeof cells[0] === "number" && !isNamingField(field)) return "numeric";
    return cells.some((cell) => cellText(cell).length > 40) ? "prose" : undefined;
  });
  return (
    <>
      <div class="sideways" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {spec.columns.map((column, at) => (
                <th scope="col" class={looks[at]}>
                  {labelWithUnit(column)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((item) => (
              <tr>
                {spec.columns.map(({ field }, at) => (
                  <td class={looks[at]}>
                    <Cell item={item} path={field} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {pager}
    </>
  );
}

function Metrics({ spec, items }: { spec: MetricsSpec; items: Json[] }) {
  return (
    <dl class="tiles">
      {spec.metrics.map((metric) => (
        <div>
          <dt class="muted">{labelOf(metric)}</dt>
          <dd>
            <strong>{cellText(latestValue(items, metric), metric.field)}</strong> {metric.unit}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function BoardColumn({ spec, name, cards }: { spec: BoardSpec; name: string; cards: Json[] }) {
  const { shown, pager } = usePage(cards, 20);
  return (
    <div class="board-column" role="group" aria-label={name}>
      <h3>
        {name} <span class="count">{formatCount(cards.length)}</span>
      </h3>
      {shown.map((card) => (
        <div class="board-card">
          <Cell item={card} path={spec.cardTitle ?? spec.key} />
          {spec.detail?.map((field) => (
            <div class="muted">
              {labelWithUnit(field)}: <Cell item={card} path={field.field} />
            </div>
          ))}
        </div>
      ))}
      {pager}
    </div>
  );
}

function Board({ spec, items }: { spec: BoardSpec; items: Json[] }) {
  return (
    <div class="board">
      {boardColumns(spec, items).map((column) => (
        <BoardColumn key={column.name} spec={spec} {...column} />
      ))}
    </div>
  );
}

function draw({ kind, spec: declared }: ArtifactVersion, items: Json[]) {
  // The engine checked the spec against its kind when the script declared it.
  const spec: unknown = declared;
  if (kind === "chart") return <Chart spec={spec as ChartSpec} items={items} />;
  if (kind === "table") return <Table spec={spec as TableSpec} items={items} />;
  if (kind === "graph") return <TaskGraph spec={spec as GraphSpec} items={items} />;
  if (kind === "board") return <Board spec={spec as BoardSpec} items={items} />;
  return <Metrics spec={spec as MetricsSpec} items={items} />;
}

interface DashboardProps {
  artifact: ArtifactVersion;
  /** It grows in place. */
  items: Json[];
  /** Each new value brings the dashboard into view. */
  reveal?: object;
}

export function Dashboard({ artifact, items, reveal }: DashboardProps) {
  const body = useMemo(() => draw(artifact, items), [artifact, items.length]);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!reveal) return;
    element.current!.scrollIntoView();
    element.current!.focus({ preventScroll: true });
  }, [reveal]);
  return (
    <div ref={element} class="dashboard" tabIndex={-1}>
      <Section title={artifact.title ?? artifact.artifactId} actions={<SaveButton artifact={artifact} />}>
        {artifact.description && <p class="muted">{artifact.description}</p>}
        {items.length > 0 ? body : <p class="muted">{t("Nothing has been reported to it.")}</p>}
      </Section>
    </div>
  );
}
