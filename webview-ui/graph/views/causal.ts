import { t } from "@vscode/l10n";
import type { CausalEdge } from "../../../extension/protocol/graphs";
import { tidy, type Diagram, type Link } from "../diagram";
import type { ScriptIndex } from "../ScriptIndex";
import { framed } from "./frames";

function lookOf({ kind, exact, chooses, doubtful }: CausalEdge): Pick<Link, "style" | "meaning"> {
  const passes = exact !== undefined && !chooses;
  switch (kind) {
    case "data":
    case "control":
      return passes
        ? { style: "data", meaning: t("passes its result") }
        : { style: "control", meaning: t("decides whether or how it runs") };
    case "carry":
      return passes
        ? { style: "back", meaning: t("passes its result to the next round") }
        : { style: "round", meaning: t("next round or call") };
    case "fifo":
      return { style: "queue", meaning: t("same subagent, in turn") };
    case "seq":
      return doubtful
        ? { style: "doubtful", meaning: t("may be waited for") }
        : { style: "order", meaning: t("comes before") };
  }
}

export function causal(index: ScriptIndex): Diagram {
  const { steps, edges, regions, phases } = index.graphs.causal;
  const laneId = (lane: string) => `lane:${lane}`;
  const lanes = [...new Set(steps.map(({ lane }) => lane))].map((lane) => ({
    id: laneId(lane),
    ...index.worker(lane),
  }));
  const placed = steps.map((step) => ({ ...step, tile: { ...index.tileOf(step), lane: laneId(step.lane) } }));
  const links = edges.map((edge) => ({ from: edge.from, to: edge.to, ...lookOf(edge) }));
  return tidy({ ...framed(placed, regions, phases), lanes, links });
}
