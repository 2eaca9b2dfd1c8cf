import { t } from "@vscode/l10n";
import { type StatusCounts, totalOf } from "../../extension/protocol/state/runState";
import { plural } from "../../extension/wording/words";
import { classes, Icon } from "../components/controls";
import type { Card } from "./diagram";
import type { Box } from "./layout/layout";
import { countsAt, countsInWords, leadingStatus, type Overlay, STATUS_LOOKS } from "./progress";

const BAR_ORDER = ["completed", "failed", "running", "waiting", "queued", "unfinished"] as const;

export function placed({ x, y, width, height }: Box) {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

export function hueClass(hue: number | undefined): string | undefined {
  return hue === undefined ? undefined : `hue-${hue}`;
}

export function traitsOf({ stack, loops, maybe }: Card): string[] {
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

function Multiplicity({ card, forecast }: { card: Card; forecast: Overlay["forecast"] }) {
  if (!card.stack && !card.loops) return null;
  if (forecast) return <span class="tag">≈ {forecast[card.steps[0]!] ?? 0}</span>;
  if (!card.stack) return null;
  const { size } = card.stack;
  return <span class={classes("tag", size === undefined && "warning")}>× {size ?? "?"}</span>;
}

/** A call wraps after a bracket, rather than in the middle of a word. */
function breakable(call = "") {
  return call.split(/(?<=\()/).flatMap((part) => [part, <wbr />]);
}

interface CardViewProps {
  card: Card;
  box: Box;
  /** Too small to read or to click, so only its shape and colour are drawn. */
  distant: boolean;
  overlay: Overlay;
  selected: boolean;
  tabStop: boolean;
  onChoose: (card: Card) => void;
}

export function CardView({ card, box, distant, overlay, selected, tabStop, onChoose }: CardViewProps) {
  const counts = overlay.counts && countsAt(card.steps, overlay.counts);
  const status = counts && leadingStatus(counts);
  const look = classes(
    "card",
    card.shape,
    card.lane && "in-lane",
    card.stack && "stack",
    card.maybe && !status && "maybe",
    selected && "selected",
    counts ? `state-${status ?? "unreached"}` : hueClass(card.hue),
  );
  if (distant) return <div class={look} style={placed(box)} />;
  const text = card.shape === "folded" ? plural(card.steps.length, "step") : card.text;
  const progress =
    counts && card.steps.length > 0 && card.shape !== "task" && (countsInWords(counts) || t("not reached"));
  const facts = [...traitsOf(card), progress].filter(Boolean);
  const marks = (
    <span class="card-marks" aria-hidden="true">
      {card.loops && <Icon name="sync" />}
      {status ? <Progress counts={counts} /> : <Multiplicity card={card} forecast={overlay.forecast} />}
    </span>
  );
  return (
    <button
      type="button"
      class={look}
      style={placed(box)}
      data-card={card.id}
      title={[card.title, text, ...facts].filter(Boolean).join("\n")}
      aria-pressed={card.shape === "folded" ? undefined : selected}
      aria-expanded={card.shape === "folded" ? false : undefined}
      tabIndex={tabStop ? 0 : -1}
      onClick={() => onChoose(card)}
    >
      {card.lane ? (
        <>
          <span class="unseen">{card.title}</span>
          <span class="card-text whole">
            {marks}
            {/* The lane's heading says who works. An icon tells the kinds of the script's own steps apart. */}
            {card.icon && card.hue === undefined && <Icon name={card.icon} />}
            {card.shape === "read" ? breakable(text) : text}
          </span>
        </>
      ) : (
        <>
          <span class="card-title">
            {card.icon && <Icon name={card.icon} />}
            <span class="ellipsis">{card.shape === "read" ? text : card.title}</span>
          </span>
          {marks}
          {text && card.shape !== "read" && <span class="card-text">{text}</span>}
        </>
      )}
      <span class="unseen">{facts.join(", ")}</span>
      {status && totalOf(counts) > 1 && <StatusBar counts={counts} />}
    </button>
  );
}
