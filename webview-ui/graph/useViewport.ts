import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Size } from "../components/useSize";
import type { Box } from "./layout/layout";

interface View {
  x: number;
  y: number;
  scale: number;
}

const MARGIN = 14;
const LEAST_SCALE = 0.02;
/** How far a drawing is shrunk, unasked, to fit. */
const READABLE_SCALE = 0.7;
const ZOOM_STEP = 1.25;
const PAN_KEYS: Record<string, [number, number]> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

/** Centred on the drawing if that fits across, and otherwise on where it starts. */
function placed(content: Size, start: Box, frame: Size, scale: number): View {
  const spare = frame.width - 2 * MARGIN - content.width * scale;
  const onStart = Math.max(0, frame.width - 2 * MARGIN - start.width * scale) / 2 - start.x * scale;
  return { scale, x: MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, onStart))), y: MARGIN };
}

function scaleToFit(content: Size, frame: Size, side: keyof Size): number {
  return Math.max(LEAST_SCALE, Math.min(1, (frame[side] - 2 * MARGIN) / content[side]));
}

/** A drawing that must be scrolled anyway is not shrunk for its height. */
function readableScale(content: Size, frame: Size): number {
  const across = Math.max(READABLE_SCALE, scaleToFit(content, frame, "width"));
  const down = scaleToFit(content, frame, "height");
  return down < READABLE_SCALE ? across : Math.min(across, down);
}

/** The least shift that brings a span inside a frame. */
function shiftInto(start: number, length: number, frame: number): number {
  return Math.max(MARGIN - start, Math.min(0, frame - MARGIN - start - length));
}

/** Pan and zoom. Until the user moves it, the view follows the size of the drawing and of its frame. */
export function useViewport(
  element: RefObject<HTMLElement | null>,
  frame: Size,
  content?: Size,
  start?: Box,
) {
  const [chosen, choose] = useState<View>();
  const automatic =
    content && start
      ? placed(content, start, frame, readableScale(content, frame))
      : { x: 0, y: 0, scale: 1 };
  const view = chosen ?? automatic;
  const update = (change: (view: View) => View) => choose((current) => change(current ?? automatic));
  const pan = (dx: number, dy: number) => update(({ x, y, scale }) => ({ x: x + dx, y: y + dy, scale }));
  const zoom = (factor: number, atX = frame.width / 2, atY = frame.height / 2) =>
    update(({ x, y, scale }) => {
      const ratio = Math.max(LEAST_SCALE, Math.min(3, scale * factor)) / scale;
      return { scale: scale * ratio, x: atX - (atX - x) * ratio, y: atY - (atY - y) * ratio };
    });
  const fit = () => {
    if (!content || !start) return;
    const scale = Math.min(scaleToFit(content, frame, "width"), scaleToFit(content, frame, "height"));
    choose(placed(content, start, frame, scale));
  };
  const zoomIn = () => zoom(ZOOM_STEP);
  const zoomOut = () => zoom(1 / ZOOM_STEP);
  const bringIntoView = (box: Box) => {
    const dx = shiftInto(view.x + box.x * view.scale, box.width * view.scale, frame.width);
    const dy = shiftInto(view.y + box.y * view.scale, box.height * view.scale, frame.height);
    if (dx || dy) pan(dx, dy);
  };

  const grip = useRef<PointerEvent | undefined>(undefined);
  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0 || (event.target as Element).closest("button")) return;
      element.current!.setPointerCapture(event.pointerId);
      grip.current = event;
    },
    onPointerMove(event: PointerEvent) {
      if (!grip.current) return;
      pan(event.clientX - grip.current.clientX, event.clientY - grip.current.clientY);
      grip.current = event;
    },
    onLostPointerCapture: () => (grip.current = undefined),
    onWheel(event: WheelEvent) {
      if (event.ctrlKey || event.metaKey) {
        const { left, top } = element.current!.getBoundingClientRect();
        zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
      } else {
        // Past the drawing's edge the wheel goes back to scrolling the page.
        const along = (delta: number, start: number, side: keyof Size) => {
          const hiddenAfter = start + (content?.[side] ?? 0) * view.scale + MARGIN - frame[side];
          return delta > 0
            ? -Math.min(delta, Math.max(0, hiddenAfter))
            : Math.min(-delta, Math.max(0, MARGIN - start));
        };
        const [dx, dy] = [along(event.deltaX, view.x, "width"), along(event.deltaY, view.y, "height")];
        if (Math.hypot(dx, dy) < 0.5) return;
        pan(dx, dy);
      }
      event.preventDefault();
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.defaultPrevented || event.ctrlKey || event.metaKey) return;
      const step = PAN_KEYS[event.key];
      const act = step ? () => pan(...step) : { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit }[event.key];
      if (!act) return;
      event.preventDefault();
      act();
    },
  };
  return { view, handlers, fit, zoomIn, zoomOut, bringIntoView };
}
