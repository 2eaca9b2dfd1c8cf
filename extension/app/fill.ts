import { Refusal } from "../protocol/errors";
import type { OpenHole } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import type { RunnableScript } from "../protocol/script";
import { commandsOf } from "../wording/words";

/** One entry for each hole, however many passes of a loop wait at it. */
export function openHoles({ holes }: RunState): OpenHole[] {
  return [...new Map(holes.map((hole) => [hole.holeId, hole])).values()];
}

/** Takes the hole's id or its name. */
export function waitingHole(state: RunState, wanted: string): OpenHole {
  const holes = openHoles(state);
  const hole = holes.find(({ holeId, name }) => holeId === wanted || name === wanted);
  if (hole) return hole;
  const advice =
    state.status !== "running"
      ? `It is ${state.status}${state.status === "stopped" ? ": resume it first" : ""}.`
      : `Open now: ${holes.map(({ holeId, name }) => `${holeId} (${name})`).join(", ") || "none"}.`;
  throw new Refusal(`The run is not waiting at ${wanted} (hole_not_waiting). ${advice}`);
}

/** Blank, or only comments, as the body that a fill starts from is. */
export function isEmptyFill(body: string): boolean {
  return body.replace(/\/\/.*|\/\*[^]*?\*\//g, "").trim() === "";
}

/** By site, since a line that was approved in one place may compute other arguments in another. */
export function commandsAdded(before: RunnableScript, after: RunnableScript): string[] {
  const known = new Set(before.commands.map(({ siteId }) => siteId));
  return commandsOf({ ...after, commands: after.commands.filter(({ siteId }) => !known.has(siteId)) });
}
