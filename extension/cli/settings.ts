import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER, replaceFileSync } from "../base/files";
import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import type { Severity } from "../protocol/findings";
import type { ExternalTools } from "../protocol/model";
import type { LeftOverChoice, ReuseChoices } from "../protocol/reuse";
import { DEFAULT_SETTINGS, limitsOf, type RunSettings } from "../protocol/settings";
import { defaultHome } from "../runs/store/store";
import type { NamedServer } from "./mcpClient/config";
import { hasKeyboard } from "./terminal";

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
  fresh?: boolean;
  allowCommand?: string[];
  mcpConfig?: string;
  /** No flag: `mcpConfig` as it was first read, so that a later edit of the file starts no other program. */
  mcpServers?: NamedServer[];
  /** No flag: the tools of `mcpConfig`, once its servers are connected. */
  mcpTools?: ExternalTools;
  unattended?: boolean;
  /** In seconds. */
  timeout?: number;
  detach?: boolean;
  failOn?: Severity;
}

/** Whether a subagent's request for permission can be put to anyone. */
export function canPrompt({ unattended, detach }: RunFlags): boolean {
  return hasKeyboard() && !unattended && !detach;
}

export interface CommandFlags {
  rerunCommands?: boolean;
  keepCommands?: boolean;
  leftOver?: LeftOverChoice;
}

export function commandChoices({ rerunCommands, keepCommands, leftOver }: CommandFlags): ReuseChoices {
  return { all: rerunCommands ? "run" : keepCommands ? "keep" : undefined, leftOver };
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

export function rememberModelMap(modelMap: RunSettings["modelMap"]): void {
  fs.mkdirSync(defaultHome(), OWNER_ONLY_FOLDER);
  replaceFileSync(modelMapFile(), JSON.stringify({ ...rememberedModelMap(), ...modelMap }, undefined, 2));
}

export function defaultSettings(): RunSettings {
  return { ...DEFAULT_SETTINGS, model: process.env.DWF_MODEL || undefined, modelMap: rememberedModelMap() };
}

/** What the flags change. `--allow-command` adds to what a run already allows. */
export function settingsFrom(flags: RunFlags, allowed: string[] = []): Partial<RunSettings> {
  return {
    ...limitsOf(flags),
    model: flags.model,
    modelMap: flags.mapModel,
    readOnly: flags.readOnly,
    externalTools: flags.mcpTools?.list().map(({ name }) => name),
    allowedCommands: flags.allowCommand && [...new Set([...allowed, ...flags.allowCommand])],
  };
}
