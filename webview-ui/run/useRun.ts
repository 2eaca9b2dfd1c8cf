import { useEffect, useReducer, useRef, useState } from "preact/hooks";
import { send, useMessage } from "../host";
import { RunModel } from "./RunModel";

const REDRAW_MS = 120;

/** Applies events as they come, but redraws only a few times a second. */
export function useRun(): RunModel {
  const [run] = useState(() => new RunModel());
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const resting = useRef(false);
  const behind = useRef(false);
  const redrawSoon = () => {
    behind.current = resting.current;
    if (resting.current) return;
    resting.current = true;
    redraw();
    setTimeout(() => {
      resting.current = false;
      if (behind.current) redrawSoon();
    }, REDRAW_MS);
  };
  useMessage("events", ({ events }) => {
    for (const event of events) run.apply(event);
    send({ type: "applied" });
    redrawSoon();
  });
  useEffect(() => {
    if (run.state.status !== "running") return undefined;
    const clock = setInterval(redrawSoon, 1000);
    return () => clearInterval(clock);
  }, [run.state.status]);
  return run;
}
