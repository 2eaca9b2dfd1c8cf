import { t } from "@vscode/l10n";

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

/** A setting that is absent or undefined stays as it is, and the replacements for models add up. */
export function withChanges(base: RunSettings, changes: Partial<RunSettings> = {}): RunSettings {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(given), modelMap: { ...base.modelMap, ...changes.modelMap } };
}

export const BUDGETS = ["maxRequests", "maxTokens", "maxCost"] as const;
/** The settings that can change while a run is running. */
export const LIMITS = ["concurrency", ...BUDGETS] as const;
export type Limits = Pick<RunSettings, (typeof LIMITS)[number]>;

export const LIMIT_LABELS: Record<keyof Limits, () => string> = {
  concurrency: () => t("Asks at once"),
  maxRequests: () => t("Request budget"),
  maxTokens: () => t("Token budget"),
  maxCost: () => t("Cost budget (USD)"),
};

export function limitsOf(settings: Partial<Limits>): Partial<Limits> {
  return Object.fromEntries(LIMITS.map((limit) => [limit, settings[limit]]));
}

export function raisesBudget(from: Budget, to: Budget): boolean {
  return BUDGETS.some((budget) => to[budget] > from[budget]);
}

export interface SettingProblem {
  /** A setting's name, `arg:<name>` or `model:<id>`. */
  field: string;
  message: string;
  /** For a model: the ids to choose from. */
  options?: string[];
}

/** A budget may be 0: the run then uses only what it can reuse. */
export function limitProblems(limits: Limits): SettingProblem[] {
  return LIMITS.flatMap((field) => {
    const [value, least, isMoney] = [limits[field], field === "concurrency" ? 1 : 0, field === "maxCost"];
    if ((isMoney ? Number.isFinite(value) : Number.isSafeInteger(value)) && value >= least) return [];
    const label = LIMIT_LABELS[field]();
    const message = isMoney
      ? t("{0} must be an amount, 0 or more.", label)
      : t("{0} must be a whole number, {1} or more.", label, least);
    return { field, message };
  });
}
