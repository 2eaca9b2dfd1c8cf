import { t } from "@vscode/l10n";
import { abortable } from "../../base/signals";
import { ModelFault, type ModelPort, type ModelReply, type ModelRequest } from "../../protocol/model";
import { formatDuration } from "../../wording/words";
import type { ActiveAsk } from "../activeAsk";
import type { Meter } from "./meter";

/** A silence this long is shown as a wait. */
const QUIET_MS = 10_000;

/** The user gave the request up, to have it sent again at once. */
export class GivenUp extends Error {}

/** Nothing came for so long that the request was given up. */
export class Silence extends ModelFault {}

export interface Request {
  active: ActiveAsk;
  model: ModelPort;
  request: ModelRequest;
  /** Called whenever some of the reply arrives. */
  onHeard?: () => void;
  /** Called in the same tick as the usage is recorded, so that the two reach the disk together. */
  onReply: (reply: ModelReply) => void;
}

/** Sends a request once, meters it, and gives it up if it stays silent for `silenceMs`. */
export async function attempt(
  { active, model, request, onHeard, onReply }: Request,
  meter: Meter,
  silenceMs: number,
  onProgress: () => void,
): Promise<void> {
  const giveUp = new AbortController();
  const signal = AbortSignal.any([active.stop, giveUp.signal]);
  active.retry = () => giveUp.abort(new GivenUp());
  const silentFor = (ms: number) => t("{0} has sent nothing for {1}.", model.name, formatDuration(ms));
  const timers = [
    setTimeout(() => giveUp.abort(new Silence("network", silentFor(silenceMs))), silenceMs),
    setTimeout(() => {
      if (signal.aborted) return;
      const cause = t("{0} has the request, but is sending nothing.", model.name);
      active.waiting("provider", cause, { retryAt: Date.now() + silenceMs - QUIET_MS, sent: true });
    }, QUIET_MS),
  ];
  const metered = meter.open(active.nodeId, model, request);
  const onActivity = (piece = "") => {
    if (signal.aborted) return;
    metered.received(piece);
    for (const timer of timers) timer.refresh();
    active.executing();
    onProgress();
    onHeard?.();
  };
  // In the tick of the stop, because the run's journal may close right after it.
  const billGivenUp = () => metered.bill();
  signal.addEventListener("abort", billGivenUp);
  try {
    const reply = await active.clock.count(() =>
      abortable(signal, () => model.send(request, signal, onActivity)),
    );
    onActivity();
    onReply(reply);
    metered.bill(reply);
  } catch (error) {
    if (error instanceof ModelFault && error.billed)
      metered.bill({ text: "", toolCalls: [], usage: error.usage });
    else metered.waive();
    throw error;
  } finally {
    timers.forEach(clearTimeout);
    signal.removeEventListener("abort", billGivenUp);
  }
}
