import { graphMermaid } from "./graphMermaid";
import { graphText } from "./graphText";
import type { GraphView, WorkflowGraphs } from "../protocol/graphs";

/** One view of a script's graphs, with no final newline. */
export function formatGraph(
  graphs: WorkflowGraphs,
  view: GraphView,
  format: "text" | "json" | "mermaid",
): string {
  switch (format) {
    case "text":
      return graphText(graphs, view).join("\n");
    case "json":
      return JSON.stringify({ ...graphs[view], coarse: graphs.coarse }, undefined, 2);
    case "mermaid":
      return graphMermaid(graphs, view).join("\n");
  }
}
