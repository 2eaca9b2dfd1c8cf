import type { FillHoleRequest } from "../../protocol/script";
import type { Launcher } from "../runs/launcher";
import type { Panels } from "../panels";
import type { EditorServices } from "../services";

export interface ChatParts {
  services: EditorServices;
  panels: Panels;
  launcher: Launcher;
  fillHole: (request: FillHoleRequest) => Promise<string>;
}
