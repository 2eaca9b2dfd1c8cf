import { t } from "@vscode/l10n";
import { type StatusCounts, totalOf } from "../../extension/protocol/state/runState";
import { plural } from "../../extension/wording/words";
import { classes, Icon } from "../components/controls";
import type { Tile } from "./diagram";
import type { Box } from "./layout/layout";
import { countsAt, countsInWords, leadingStatus, type Overlay, STATUS_LOOKS } from "./progress";

const BAR_ORDER = ["completed", "failed", "running", "waiting", "queued", "unfinished"] as const;

export function placed({ x, y, width, height }: Box) {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

export function hueClass(hue: number | undefined): string | undefined {
  return hue === undefined ? undefined : `hue-${hue}`;
}

export function traitsOf({ stack, loops, maybe }: Tile): string[] {
  const size = stack?.size === undefined ? t("how many depends on data") : t("{0} at once", stack.size);
  const each = stack?.over ? t("one for each of {0}", stack.over) : t("many at once");
  const traits = [stack && t("{0}: {1}", each, size), loops && t("repeats"), maybe && t("may not run")];
  return traits.filter((trait) => typeof trait === "string");
}

export function StatusBar({ counts }: { counts: StatusCounts }) {
  return (
    <span class="status-bar" aria-hidden="true">
      {BAR_ORDER.map((status) => (
        <span key={status} class={`fill-${status}`} style={{ flexGrow: counts[status] }} />
      ))}
    </span>
  );
}

function Progress({ counts }: { counts: StatusCounts }) {
  const status = leadingStatus(counts)!;
  const total = totalOf(counts);
  return (
    <>
      {total > 1 && counts.failed > 0 && <span>{t("{0} failed", counts.failed)} ·</span>}
      {total > 1 && <span>{`${counts.completed + counts.failed}/${total}`}</span>}
      <Icon name={STATUS_LOOKS[status].icon} tone={status} />
    </>
  );
}

function Multiplicity({ tile, forecast }: { tile: Tile; forecast: Overlay["forecast"] }) {
  if (!tile.stack && !tile.loops) return null;
  if (forecast)
    return <span class="tag">≈ {tile.steps.reduce((sum, step) => sum + (forecast[step] ?? 0), 0)}</span>;
  if (!tile.stack) return null;
  const { size } = tile.stack;
  return <span class={classes("tag", size === undefined && "warning")}>× {size ?? "?"}</span>;
}

/** A long path or call wraps after its punctuation, rather than in the middle of a word. */
function breakable(text: string) {
  const parts = text.split(/(?<=\S{12}[(/,=.])(?=\w)/);
  return parts.flatMap((part) => [part, <wbr />]);
}

interface TileViewProps {
  tile: Tile;
  box: Box;
  /** Too small to read or to click, so only its shape and colour are drawn. */
  distant: boolean;
  overlay: Overlay;
  selected: boolean;
  tabStop: boolean;
  onChoose: (tile: Tile) => void;
}

export function TileView({ tile, box, distant, overlay, selected, tabStop, onChoose }: TileViewProps) {
  const counts = overlay.counts && countsAt(tile.steps, overlay.counts);
  const status = counts && leadingStatus(counts);
  const look = classes(
    "tile",
    tile.shape,
    tile.stack && "stack",
    tile.maybe && !status && "maybe",
    selected && "selected",
    counts ? `state-${status ?? "unreached"}` : hueClass(tile.hue),
  );
  if (distant) return <div class={look} style={placed(box)} />;
  const text =
    tile.shape === "folded"
      ? [plural(tile.steps.length, "step"), tile.text].filter(Boolean).join(": ")
      : tile.text;
  const progress =
    counts && tile.steps.length > 0 && tile.shape !== "task" && (countsInWords(counts) || t("not reached"));
  const facts = [...traitsOf(tile), progress].filter(Boolean);
  const marks = (
    <span class="tile-marks" aria-hidden="true">
      {tile.loops && !tile.inLoop && <Icon name="sync" />}
      {status ? <Progress counts={counts} /> : <Multiplicity tile={tile} forecast={overlay.forecast} />}
    </span>
  );
  return (
    <button
      type="button"
      class={look}
      style={placed(box)}
      data-tile={tile.id}
      title={[tile.title, text, ...facts].filter(Boolean).join("\n")}
      aria-pressed={tile.shape === "folded" ? undefined : selected}
      aria-expanded={tile.shape === "folded" ? false : undefined}
      tabIndex={tabStop ? 0 : -1}
      onClick={() => onChoose(tile)}
    >
      <span class="tile-title">
        {tile.icon && <Icon name={tile.icon} />}
        <span class="ellipsis">{tile.title}</span>
      </span>
      {marks}
      {text && <span class="tile-text">{breakable(text)}</span>}
      <span class="unseen">{facts.join(", ")}</span>
      {status && totalOf(counts) > 1 && <StatusBar counts={counts} />}
    </button>
  );
}
