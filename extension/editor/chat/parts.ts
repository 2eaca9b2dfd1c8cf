import type { FillHoleRequest } from "../../protocol/script";
import type { Panels } from "../panels";
import type { EditorServices } from "../services";

export interface ChatParts {
  services: EditorServices;
  panels: Panels;
  fillHole: (request: FillHoleRequest) => Promise<string>;
}
