import { fold, type Diagram } from "../diagram";
import type { ScriptIndex } from "../ScriptIndex";
import { busyGroups, grouped, thinned, withExitsBundled, withFewSkips } from "../simplify";
import { causal } from "./causal";
import { control } from "./control";
import { handoff } from "./handoff";

export const VIEWS = { causal, control, handoff };
export type ViewName = keyof typeof VIEWS;

export interface Showing {
  /** Every step has its own tile, and every arrow is drawn. */
  everything?: boolean;
  /** The groups that the user has folded or unfolded. */
  folds?: Record<string, boolean>;
}

/** A view as it is drawn, and as it is before any group is folded. */
export function shownView(index: ScriptIndex, view: ViewName, { everything, folds }: Showing = {}) {
  const whole = VIEWS[view](index);
  const unfolded = everything ? whole : grouped(whole);
  const busy = new Set(everything ? [] : busyGroups(unfolded));
  const folded = unfolded.groups.map(({ id }) => id).filter((id) => folds?.[id] ?? busy.has(id));
  let diagram: Diagram = fold(unfolded, folded);
  if (!everything) diagram = thinned(view === "control" ? withFewSkips(withExitsBundled(diagram)) : diagram);
  const isSimplified =
    unfolded.tiles.length < whole.tiles.length || busy.size > 0 || !!diagram.heldBack?.length;
  return { diagram, unfolded, folded, isSimplified };
}
