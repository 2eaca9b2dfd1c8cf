import ELK, { type ElkNode } from "elkjs/lib/elk-api";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../extension/base/errors";
import type { Diagram } from "../diagram";
import { flowLayout } from "./flowLayout";
import { gridLayout } from "./gridLayout";
import type { Layout } from "./layout";

/** A grid follows the pane's width in steps, so that dragging a sash does not lay it out at every pixel. */
const WIDTH_STEP = 20;

// A webview may start a worker only from a blob. Fetching at once overlaps loading with the host's compile.
const engine = fetch(new URL("layout.min.js", import.meta.url))
  .then((response) => response.blob())
  .then((blob) => new ELK({ workerUrl: URL.createObjectURL(blob), algorithms: ["layered"] }));

export interface Drawing {
  diagram: Diagram;
  layout: Layout;
}

/** Keeps the last drawing up until the next is ready, and skips the diagrams that typing has overtaken. */
export function useLayout(diagram: Diagram, paneWidth: number) {
  const [result, setResult] = useState<{ drawing?: Drawing; width?: number; problem?: string }>({});
  const queue = useRef(Promise.resolve());
  const last = useRef<{ key: string; answer: ElkNode } | undefined>(undefined);
  const isTasks = diagram.tiles.some(({ shape }) => shape === "task");
  const width = isTasks ? undefined : Math.floor(paneWidth / WIDTH_STEP) * WIDTH_STEP;
  useLayoutEffect(() => {
    let wanted = width !== 0;
    const draw = async () => {
      if (!wanted) return;
      const { request, read } = width ? gridLayout(diagram, width) : flowLayout(diagram);
      const key = JSON.stringify(request);
      if (last.current?.key !== key) last.current = { key, answer: await (await engine).layout(request) };
      // Shown even if overtaken: under a stream of changes none would otherwise ever be shown.
      setResult({ drawing: { diagram, layout: read(last.current.answer) }, width });
    };
    queue.current = queue.current.then(draw).catch((error) => setResult({ problem: messageOf(error) }));
    return () => void (wanted = false);
  }, [diagram, width]);
  // For the bench and the developer tools: from the first diagram to the frame after it is drawn.
  const [start] = useState(() => performance.now());
  useEffect(() => void (result.drawing && performance.measure("graph", { start })), [!result.drawing]);
  const { drawing, problem } = result;
  return { drawing, problem, busy: !problem && (drawing?.diagram !== diagram || result.width !== width) };
}
