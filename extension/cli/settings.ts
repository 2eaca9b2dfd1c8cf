import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER, replaceFileSync } from "../base/files";
import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import type { CommandChoices } from "../protocol/reuse";
import type { RunSettings } from "../protocol/settings";
import { defaultHome } from "../runs/store/store";

/** The flags of every command that runs a workflow. */
export interface RunFlags {
  yes?: boolean;
  json?: boolean;
  model?: string;
  mapModel?: Record<string, string>;
  concurrency?: number;
  maxRequests?: number;
  maxTokens?: number;
  maxCost?: number;
  readOnly?: boolean;
  allowCommand?: string[];
}

export interface CommandFlags {
  rerunCommands?: boolean;
  keepCommands?: boolean;
}

export function commandChoices({ rerunCommands, keepCommands }: CommandFlags): CommandChoices {
  return { all: rerunCommands ? "run" : keepCommands ? "keep" : undefined };
}

const modelMapFile = () => path.join(defaultHome(), "models.json");

function rememberedModelMap(): RunSettings["modelMap"] {
  if (!fs.existsSync(modelMapFile())) return {};
  try {
    return JSON.parse(fs.readFileSync(modelMapFile(), "utf8")) as RunSettings["modelMap"];
  } catch (error) {
    throw new Refusal(`Cannot read ${modelMapFile()}: ${messageOf(error)}`);
  }
}

export function rememberModelMap({ mapModel }: RunFlags): void {
  if (!mapModel) return;
  fs.mkdirSync(defaultHome(), OWNER_ONLY_FOLDER);
  replaceFileSync(modelMapFile(), JSON.stringify({ ...rememberedModelMap(), ...mapModel }, undefined, 2));
}

/** `base` is the defaults for a new run, or what a run already has. */
export function settingsFrom(flags: RunFlags, base: RunSettings): RunSettings {
  return {
    ...base,
    model: flags.model ?? base.model ?? (process.env.DWF_MODEL || undefined),
    modelMap: { ...rememberedModelMap(), ...base.modelMap, ...flags.mapModel },
    concurrency: flags.concurrency ?? base.concurrency,
    maxRequests: flags.maxRequests ?? base.maxRequests,
    maxTokens: flags.maxTokens ?? base.maxTokens,
    maxCost: flags.maxCost ?? base.maxCost,
    readOnly: flags.readOnly ?? base.readOnly,
    allowedCommands: [...new Set([...base.allowedCommands, ...(flags.allowCommand ?? [])])],
  };
}
