import type { ElkNode, ElkPoint } from "elkjs/lib/elk-api";
import type { Size } from "../../components/useSize";

export interface Box extends Size, ElkPoint {}

export interface Layout extends Size {
  /** Of tiles and frames, and of lanes if they are drawn. */
  boxes: Map<string, Box>;
  /** Where each frame's title has room. */
  titles: Map<string, Box>;
  /** In the order of the diagram's links. */
  routes: { points: ElkPoint[]; label?: Box }[];
}

export interface LayoutJob {
  /** For ELK. Equal requests can share one answer. */
  request: ElkNode;
  read: (answer: ElkNode) => Layout;
}
