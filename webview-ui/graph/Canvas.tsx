import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, Empty, Icon, IconButton } from "../components/controls";
import { indexAfterKey } from "../components/keys";
import { CardView, hueClass, placed } from "./CardView";
import { type Card, type Diagram, type Group, readingOrder } from "./diagram";
import type { Box } from "./layout";
import { Links } from "./Links";
import type { Overlay } from "./progress";
import { useLayout } from "./useLayout";
import { useViewport } from "./useViewport";

interface CanvasProps {
  diagram: Diagram;
  overlay: Overlay;
  selected?: string;
  onChoose: (card: Card) => void;
  onFold: (groupId: string) => void;
}

function Frame({ group, box }: { group: Group; box: Box }) {
  return <div class={classes("frame", group.kind, hueClass(group.hue))} style={placed(box)} />;
}

export function Canvas({ diagram: wanted, overlay, selected, onChoose, onFold }: CanvasProps) {
  const element = useRef<HTMLDivElement>(null);
  const { drawing, problem } = useLayout(wanted);
  const { view, handlers, fit, zoomIn, zoomOut, bringIntoView } = useViewport(element, drawing?.layout);
  const [focused, setFocused] = useState<string>();
  // Cards and phase headings share one tab stop, and the arrow keys move along them.
  const stops = useMemo(() => (drawing ? readingOrder(drawing.diagram) : []), [drawing]);
  const tabStop = focused !== undefined && stops.includes(focused) ? focused : stops[0];
  const links = useMemo(
    () => drawing && <Links links={drawing.diagram.links} layout={drawing.layout} selected={selected} />,
    [drawing, selected],
  );

  const show = (id: string | undefined) => {
    const box = drawing?.layout.boxes.get(id ?? "");
    if (box) bringIntoView({ ...box, height: Math.min(box.height, 70) });
  };
  const focus = (id: string) =>
    element.current!.querySelector<HTMLElement>(`[data-card="${CSS.escape(id)}"]`)?.focus();
  useEffect(() => show(selected), [selected, drawing?.layout]);
  // Folding replaces the focused button with another of the same id.
  useEffect(() => {
    if (focused && document.hasFocus() && document.activeElement === document.body) focus(focused);
  }, [drawing?.layout]);

  const onKeyDown = (event: KeyboardEvent) => {
    const next = stops[indexAfterKey(event.key, stops.indexOf(tabStop!), stops.length) ?? -1];
    if (next === undefined) return;
    event.preventDefault();
    focus(next);
    show(next);
  };
  const lanes = new Set(drawing?.diagram.groups.filter(({ kind }) => kind === "lane").map(({ id }) => id));
  const heading = ({ id, kind, title, icon, hue }: Group, box: Box) => {
    const style = placed({ ...box, height: 28 });
    const text = <span class="ellipsis">{title}</span>;
    return kind === "lane" ? (
      <div key={id} class={classes("frame-title", "lane-title", hueClass(hue))} style={style}>
        <Icon name={icon!} /> {text}
      </div>
    ) : (
      <button
        key={id}
        type="button"
        class="frame-title"
        style={style}
        title={t("Fold “{0}”", title)}
        aria-expanded
        data-card={id}
        tabIndex={id === tabStop ? 0 : -1}
        onClick={() => onFold(id)}
      >
        <Icon name="chevron-down" /> {text}
      </button>
    );
  };

  return (
    <div
      ref={element}
      class="canvas"
      role="group"
      aria-label={t("Graph. Arrow keys pan, plus and minus zoom, zero fits.")}
      aria-busy={!problem && drawing?.diagram !== wanted}
      tabIndex={0}
      {...handlers}
    >
      {problem && <Empty>{t("The graph could not be laid out: {0}", problem)}</Empty>}
      {drawing && (
        <div
          class="drawing"
          style={{
            transform: `translate(${Math.round(view.x)}px, ${Math.round(view.y)}px) scale(${view.scale})`,
          }}
          onKeyDown={onKeyDown}
          onFocusIn={(event) => setFocused((event.target as HTMLElement).dataset.card)}
        >
          {drawing.diagram.groups.map((group) => (
            <Frame key={group.id} group={group} box={drawing.layout.boxes.get(group.id)!} />
          ))}
          {links}
          <div>
            {drawing.diagram.groups.map((group) => heading(group, drawing.layout.boxes.get(group.id)!))}
          </div>
          {drawing.diagram.cards.map((card) => (
            <CardView
              key={card.id}
              card={card}
              box={drawing.layout.boxes.get(card.id)!}
              inLane={lanes.has(card.parent ?? "")}
              overlay={overlay}
              selected={card.id === selected}
              tabStop={card.id === tabStop}
              onChoose={card.shape === "folded" ? () => onFold(card.id) : onChoose}
            />
          ))}
        </div>
      )}
      <div class="zoom">
        <IconButton icon="zoom-in" label={t("Zoom in")} onClick={zoomIn} />
        <IconButton icon="zoom-out" label={t("Zoom out")} onClick={zoomOut} />
        <IconButton icon="screen-full" label={t("Fit")} onClick={fit} />
      </div>
    </div>
  );
}
