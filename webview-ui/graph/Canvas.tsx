import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, Empty, Icon, IconButton } from "../components/controls";
import { indexAfterKey } from "../components/keys";
import { useSize } from "../components/useSize";
import { TileView, hueClass, placed } from "./TileView";
import { type Tile, type Diagram, type Group, type Lane, readingOrder } from "./diagram";
import type { Box } from "./layout/layout";
import { Legend } from "./Legend";
import { Links } from "./Links";
import type { Overlay } from "./progress";
import { type Drawing, useLayout } from "./layout/useLayout";
import { useViewport } from "./useViewport";

const HEADING_HEIGHT = 26;
/** Past this many tiles, only those near the view are in the page. */
const MOST_TILES_DRAWN = 250;
/** What counts as near moves in steps of this height, so that most pans redraw nothing. */
const NEAR = 600;
const DISTANT_SCALE = 0.2;

interface CanvasProps {
  diagram: Diagram;
  overlay: Overlay;
  selected?: string;
  /** More buttons, for beside the zoom. */
  tools?: ComponentChildren;
  onChoose: (tile: Tile) => void;
  onFold: (groupId: string) => void;
}

/** Stays at the top of the view for as long as its lane is in it. */
function LaneHeading({ lane, box, viewTop }: { lane: Lane; box: Box; viewTop: number }) {
  const y = Math.max(box.y, Math.min(viewTop, box.y + box.height - HEADING_HEIGHT));
  return (
    <div
      class={classes("lane-title", y > box.y && "stuck", hueClass(lane.hue))}
      style={placed({ ...box, y, height: HEADING_HEIGHT })}
      title={lane.title}
    >
      <Icon name={lane.icon} /> <span class="ellipsis">{lane.title}</span>
    </div>
  );
}

function FrameTitle(props: { group: Group; box: Box; tabStop: boolean; onFold: (id: string) => void }) {
  const { id, title, kind, icon } = props.group;
  const name = <span class="ellipsis">{title}</span>;
  if (kind === "loop")
    return (
      <div class="frame-title loop" style={placed(props.box)} title={title}>
        <Icon name={icon!} /> {name}
      </div>
    );
  return (
    <button
      type="button"
      class="frame-title"
      style={placed(props.box)}
      title={t("Fold “{0}”", title)}
      aria-expanded
      data-tile={id}
      tabIndex={props.tabStop ? 0 : -1}
      onClick={() => props.onFold(id)}
    >
      <Icon name="chevron-down" /> {name}
    </button>
  );
}

/** The part of a drawing between two heights, and whatever has the tab stop. */
function partOf({ diagram, layout }: Drawing, top: number, bottom: number, tabStop: string | undefined) {
  const isNear = ({ id }: { id: string }) => {
    const box = layout.boxes.get(id);
    return box && ((box.y < bottom && box.y + box.height > top) || id === tabStop);
  };
  const { groups, lanes = [], tiles } = diagram;
  return { groups: groups.filter(isNear), lanes: lanes.filter(isNear), tiles: tiles.filter(isNear) };
}

export function Canvas({ diagram, overlay, selected, tools, onChoose, onFold }: CanvasProps) {
  const element = useRef<HTMLDivElement>(null);
  const frame = useSize(element);
  const { drawing, problem, busy } = useLayout(diagram, frame.width);
  const [focused, setFocused] = useState<string>();
  // Tiles and phase headings share one tab stop, and the arrow keys move along them.
  const stops = useMemo(() => (drawing ? readingOrder(drawing.diagram) : []), [drawing]);
  const tabStop = focused !== undefined && stops.includes(focused) ? focused : stops[0];
  const boxOf = (id: string) => drawing!.layout.boxes.get(id)!;
  const start = drawing?.layout.boxes.get(stops[0] ?? "");
  const { view, handlers, fit, zoomIn, zoomOut, bringIntoView } = useViewport(
    element,
    frame,
    drawing?.layout,
    start,
  );

  const viewTop = -view.y / view.scale;
  const isLarge = diagram.tiles.length > MOST_TILES_DRAWN;
  const isDistant = isLarge && view.scale < DISTANT_SCALE;
  const top = isLarge ? (Math.floor(viewTop / NEAR) - 1) * NEAR : -Infinity;
  const bottom = isLarge ? top + frame.height / view.scale + 3 * NEAR : Infinity;
  const part = useMemo(
    () => drawing && partOf(drawing, top, bottom, tabStop),
    [drawing, top, bottom, tabStop],
  );
  const links = useMemo(
    () => drawing && <Links drawing={drawing} selected={selected} top={top} bottom={bottom} />,
    [drawing, selected, top, bottom],
  );
  const tiles = useMemo(
    () =>
      part?.tiles.map((tile) => (
        <TileView
          key={tile.id}
          tile={tile}
          box={boxOf(tile.id)}
          distant={isDistant && tile.id !== tabStop}
          overlay={overlay}
          selected={tile.id === selected}
          tabStop={tile.id === tabStop}
          onChoose={tile.shape === "folded" ? () => onFold(tile.id) : onChoose}
        />
      )),
    [part, isDistant, overlay, selected, onChoose, onFold],
  );

  const show = (id: string | undefined) => {
    const box = drawing?.layout.boxes.get(id ?? "");
    if (box)
      bringIntoView({ ...box, y: box.y - HEADING_HEIGHT, height: Math.min(box.height, 70) + HEADING_HEIGHT });
  };
  const selectedBox = drawing?.layout.boxes.get(selected ?? "");
  useLayoutEffect(() => show(selected), [selectedBox?.x, selectedBox?.y, frame]);
  // The arrow keys move the tab stop, and folding replaces the focused button with another of the same id.
  useLayoutEffect(() => {
    const { activeElement, body } = document;
    const isOurs =
      activeElement === body || element.current!.querySelector(".drawing")?.contains(activeElement);
    if (focused && document.hasFocus() && isOurs)
      element
        .current!.querySelector<HTMLElement>(`[data-tile="${CSS.escape(focused)}"]`)
        ?.focus({ preventScroll: true });
  }, [focused, drawing]);

  const onKeyDown = (event: KeyboardEvent) => {
    const next = stops[indexAfterKey(event.key, stops.indexOf(tabStop!), stops.length) ?? -1];
    if (next === undefined) return;
    event.preventDefault();
    setFocused(next);
    show(next);
  };

  return (
    <>
      <div
        ref={element}
        class="canvas"
        role="group"
        aria-label={t("Graph. Arrow keys pan, plus and minus zoom, zero fits.")}
        aria-busy={busy}
        tabIndex={0}
        {...handlers}
      >
        {problem && <Empty>{t("The graph could not be laid out: {0}", problem)}</Empty>}
        {part && (
          <div
            class={classes("drawing", part.lanes.length > 0 && "with-lanes")}
            style={{
              transform: `translate(${Math.round(view.x)}px, ${Math.round(view.y)}px) scale(${view.scale})`,
            }}
            onKeyDown={onKeyDown}
            onFocusIn={({ target }) => target instanceof HTMLElement && setFocused(target.dataset.tile)}
          >
            {part.lanes.map(({ id, hue }) => (
              <div key={id} class={classes("lane", hueClass(hue))} style={placed(boxOf(id))} />
            ))}
            {part.groups.map(({ id, kind }) => (
              <div key={id} class={classes("frame", kind)} style={placed(boxOf(id))} />
            ))}
            {tiles}
            {links}
            {part.groups.map((group) => (
              <FrameTitle
                key={group.id}
                group={group}
                box={drawing!.layout.titles.get(group.id)!}
                tabStop={group.id === tabStop}
                onFold={onFold}
              />
            ))}
            {part.lanes.map((lane) => (
              <LaneHeading key={lane.id} lane={lane} box={boxOf(lane.id)} viewTop={viewTop} />
            ))}
          </div>
        )}
      </div>
      <div class="graph-footer">
        <Legend diagram={diagram} />
        <div class="tools">
          {tools}
          <IconButton icon="zoom-in" label={t("Zoom in")} onClick={zoomIn} />
          <IconButton icon="zoom-out" label={t("Zoom out")} onClick={zoomOut} />
          <IconButton icon="screen-full" label={t("Fit")} onClick={fit} />
        </div>
      </div>
    </>
  );
}
