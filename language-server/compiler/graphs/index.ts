import type { WorkflowGraphs } from "../../../extension/protocol/graphs";
import { causalGraph } from "./causal";
import { controlGraph } from "./control";
import type { Core } from "./core";
import { handoffGraph } from "./handoff";
import { siteGraph } from "./site";
import { foldSteps } from "./steps";

export function project(core: Core): WorkflowGraphs {
  const folding = foldSteps(core);
  const causal = causalGraph(core, folding);
  return {
    site: siteGraph(core),
    causal,
    control: controlGraph(core),
    handoff: handoffGraph(core, causal, folding),
    coarse: core.coarse,
  };
}
