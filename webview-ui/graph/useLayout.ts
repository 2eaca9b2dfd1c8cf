import ELK from "elkjs/lib/elk-api";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../extension/protocol/errors";
import type { Diagram } from "./diagram";
import { type Layout, layoutRequest, readLayout } from "./layout";

// A webview may start a worker only from a blob. Fetching at once overlaps loading with the host's compile.
const engine = fetch(new URL("layout.min.js", import.meta.url))
  .then((response) => response.blob())
  .then((blob) => new ELK({ workerUrl: URL.createObjectURL(blob), algorithms: ["layered"] }));

interface Drawing {
  diagram: Diagram;
  layout: Layout;
}

/** Keeps the last drawing up until the next is ready, and skips the diagrams that typing has overtaken. */
export function useLayout(diagram: Diagram): { drawing?: Drawing; problem?: string } {
  const [result, setResult] = useState<{ drawing?: Drawing; problem?: string }>({});
  const queue = useRef(Promise.resolve());
  const last = useRef<{ key: string; layout: Layout } | undefined>(undefined);
  useLayoutEffect(() => {
    let wanted = true;
    const draw = async () => {
      if (!wanted) return;
      const request = layoutRequest(diagram);
      const key = JSON.stringify(request);
      if (last.current?.key !== key)
        last.current = { key, layout: readLayout(diagram, await (await engine).layout(request)) };
      // Shown even if overtaken: under a stream of changes none would otherwise ever be shown.
      setResult({ drawing: { diagram, layout: last.current.layout } });
    };
    queue.current = queue.current.then(draw).catch((error) => setResult({ problem: messageOf(error) }));
    return () => void (wanted = false);
  }, [diagram]);
  // For the bench and the developer tools: from the first diagram to the frame after it is drawn.
  const [start] = useState(() => performance.now());
  useEffect(() => void (result.drawing && performance.measure("graph", { start })), [!result.drawing]);
  return result;
}
