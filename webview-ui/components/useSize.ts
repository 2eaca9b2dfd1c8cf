import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

const WIDE = matchMedia("(width >= 760px)");

/** Whether two columns fit. */
export function useWide(): boolean {
  const [wide, setWide] = useState(WIDE.matches);
  useLayoutEffect(() => {
    WIDE.onchange = () => setWide(WIDE.matches);
  }, []);
  return wide;
}

export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width, height } = entry!.contentRect;
      // A hidden panel measures zero; keeping its last size spares a redraw when it returns.
      if (width > 0) setSize({ width, height });
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [element]);
  return size;
}
