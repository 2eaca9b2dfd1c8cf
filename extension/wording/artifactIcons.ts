import type { ArtifactKind } from "../protocol/script";

/** Codicon names. */
export const ARTIFACT_ICONS: Record<ArtifactKind, string> = {
  file: "file",
  markdown: "markdown",
  chart: "graph-line",
  table: "table",
  metrics: "dashboard",
  board: "project",
  graph: "type-hierarchy-sub",
};
