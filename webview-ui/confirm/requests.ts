import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Forecast, Shown, ShownProposal } from "../../extension/protocol/panels/messages";
import type { AmendPlan } from "../../extension/protocol/reuse";
import { send, useMessage } from "../host";

const TYPING_PAUSE_MS = 250;

/** The host's proposal for exactly what is on screen. It is absent for a moment after each change. */
export function useProposal(shown: Shown, wanted: boolean): ShownProposal | undefined {
  const subject = JSON.stringify(shown);
  const asked = useRef({ requestId: 0, subject });
  const [answer, setAnswer] = useState<{ requestId: number; proposal: ShownProposal }>();
  useMessage("proposal", setAnswer);
  useLayoutEffect(() => {
    asked.current = { requestId: asked.current.requestId + 1, subject };
    if (wanted) send({ type: "propose", ...shown, requestId: asked.current.requestId });
  }, [subject, wanted]);
  const isCurrent =
    wanted && asked.current.subject === subject && answer?.requestId === asked.current.requestId;
  return isCurrent ? answer.proposal : undefined;
}

/** A forecast holds only for the script and args that were rehearsed. */
export function useForecast(shown: Shown) {
  const subject = JSON.stringify([shown.revision, shown.choices.argTexts]);
  const requests = useRef(0);
  const [asked, setAsked] = useState<{ subject: string; forecast?: Forecast }>();
  useMessage("forecast", ({ requestId, forecast }) => {
    if (asked && requestId === requests.current) setAsked({ ...asked, forecast });
  });
  useMessage("problem", () => setAsked(undefined));
  const current = asked?.subject === subject ? asked : undefined;
  const rehearsing = current !== undefined && !current.forecast;
  const toggle = () => {
    const requestId = ++requests.current;
    setAsked(rehearsing ? undefined : { subject });
    send(rehearsing ? { type: "stopRehearsal" } : { type: "rehearse", ...shown, requestId });
  };
  return { forecast: current?.forecast, rehearsing, toggle };
}

/** Planned again after each change here, and whenever files may have changed. `isCurrent` is false meanwhile. */
export function useAmendPlan(shown: Shown, wanted: boolean): { plan?: AmendPlan; isCurrent: boolean } {
  const { readOnly, allowedCommands, externalTools } = shown.choices.settings;
  const subject = JSON.stringify([
    shown.revision,
    shown.choices.argTexts,
    readOnly,
    allowedCommands,
    externalTools,
  ]);
  const asked = useRef({ requestId: 0, subject });
  const [answer, setAnswer] = useState<{ subject: string; plan: AmendPlan }>();
  const [lookAgain, setLookAgain] = useState({});
  useMessage("fileSaved", setLookAgain);
  useMessage("amendPlan", ({ requestId, plan }) => {
    if (requestId === asked.current.requestId) setAnswer({ subject: asked.current.subject, plan });
  });
  useEffect(() => {
    addEventListener("focus", setLookAgain);
    return () => removeEventListener("focus", setLookAgain);
  }, []);
  useEffect(() => {
    if (!wanted) return undefined;
    const ask = () => {
      asked.current = { requestId: asked.current.requestId + 1, subject };
      send({ type: "planAmend", ...shown, requestId: asked.current.requestId });
    };
    const timer = setTimeout(ask, answer ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [subject, wanted, lookAgain]);
  return { plan: answer?.plan, isCurrent: answer?.subject === subject };
}
