import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../extension/protocol/errors";
import type { Diagram } from "./diagram";
import { type Layout, layOut, layoutRequest } from "./layout";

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
      if (last.current?.key !== key) last.current = { key, layout: await layOut(diagram, request) };
      if (wanted) setResult({ drawing: { diagram, layout: last.current.layout } });
    };
    queue.current = queue.current.then(draw).catch((error) => setResult({ problem: messageOf(error) }));
    return () => void (wanted = false);
  }, [diagram]);
  return result;
}
