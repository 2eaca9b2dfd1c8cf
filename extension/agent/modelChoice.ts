import type { Persona } from "../protocol/events";
import type { RunSettings } from "../protocol/settings";
import { Halt } from "./activeAsk";

export interface ModelChoice {
  id: string;
  effort?: string;
}

/** A script names a model as `[provider/]model[$level]`. */
export function chooseModel({ model: named }: Persona, { model, modelMap }: RunSettings): ModelChoice {
  const mapped = (id: string) => (Object.hasOwn(modelMap, id) ? modelMap[id] : undefined);
  const chosen = named ? (mapped(named) ?? mapped(split(named).id) ?? named) : model;
  if (!chosen) throw new Halt("provider", "This run has no model for its subagents. Resume it with one.");
  return split(chosen);
}

function split(name: string): ModelChoice {
  const [id = name, effort] = name.split("$");
  return { id, effort: effort || undefined };
}
