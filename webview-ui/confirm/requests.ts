import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Forecast } from "../../extension/protocol/forecast";
import type { Shown, ShownProposal } from "../../extension/protocol/panels/messages";
import type { AmendPlan, Plan } from "../../extension/protocol/reuse";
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
export function usePlan(shown: Shown, wanted: boolean) {
  // The user asks for one text to be run dry, not for whatever the file becomes.
  const [requestedFor, setRequestedFor] = useState<number>();
  const requested = requestedFor === shown.revision;
  const { argTexts, fresh, settings } = shown.choices;
  const { readOnly, allowedCommands, externalTools, model, modelMap } = settings;
  const subject = JSON.stringify([
    shown.revision,
    requested,
    argTexts,
    fresh,
    readOnly,
    allowedCommands,
    externalTools,
    model,
    modelMap,
  ]);
  const asked = useRef({ requestId: 0, subject });
  const [answer, setAnswer] = useState<{ subject: string; plan: Plan | AmendPlan }>();
  const [lookAgain, setLookAgain] = useState({});
  useMessage("fileSaved", setLookAgain);
  useMessage("plan", ({ requestId, plan }) => {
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
      send({ type: "plan", ...shown, requested, requestId: asked.current.requestId });
    };
    const timer = setTimeout(ask, answer ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [subject, wanted, lookAgain]);
  return {
    plan: answer?.plan,
    isCurrent: answer?.subject === subject,
    request: () => setRequestedFor(shown.revision),
  };
}
