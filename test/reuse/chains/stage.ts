import fs from "node:fs";
import path from "node:path";
import type { RunEvent } from "../../../extension/protocol/events";
import type { ModelCatalog } from "../../../extension/protocol/model";
import type { Launch, Runs } from "../../../extension/runs/api";
import { FILES, type Step } from "./programs";

/** Where a chain is played: a workspace and its runs. */
export interface Stage {
  root: string;
  runs: Pick<Runs, "start" | "amend" | "resume" | "plan" | "planAmend" | "control" | "delete">;
  eventsOf(runId: string): Promise<RunEvent[]>;
  scriptFor(steps: Step[]): Pick<Launch, "script" | "args" | "scriptPath">;
  commit(): void;
  head(): string;
  close(): Promise<void>;
}

export type OpenStage = (models: ModelCatalog) => Stage;

export function filesIn(root: string, names = [...FILES, "out"]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), "utf8")]));
}

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(root, name), text);
}
