export interface Permissions {
  readOnly: boolean;
  /** Programs that subagents may call plainly without asking. */
  allowedCommands: string[];
  /** Tools of other extensions and MCP servers, by name. */
  externalTools: string[];
}

/** Totals for the run, across resumes. */
export interface Budget {
  maxRequests: number;
  maxTokens: number;
  /** In US dollars. It counts only the requests whose price is known. */
  maxCost: number;
}

export interface RunSettings extends Permissions, Budget {
  /** The model of every subagent whose persona names none. */
  model?: string;
  /** From a model id in the script to an available one. */
  modelMap: Record<string, string>;
  concurrency: number;
}

export const DEFAULT_SETTINGS: RunSettings = {
  modelMap: {},
  concurrency: 8,
  maxRequests: 200,
  maxTokens: 2_000_000,
  maxCost: 20,
  readOnly: false,
  allowedCommands: [],
  externalTools: [],
};
