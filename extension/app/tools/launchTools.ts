// The tools that put a run to the user.
import { isAbsolute, relative } from "node:path";
import type { JsonObject } from "../../base/json";
import type { JsonSchema } from "../../base/schema";
import { resolveArgs } from "../../protocol/args";
import { Refusal } from "../../protocol/errors";
import { isAvailable } from "../../protocol/modelIds";
import type { RunSettings } from "../../protocol/settings";
import { inEnglish } from "../../wording/language";
import { budgetWords } from "../../wording/words";
import { confirmIfRaised } from "../budget";
import { builtInPath } from "../builtIns";
import { availableModels } from "../checkSettings";
import { findRun, onlyProjectWhere, stateOf } from "../folders";
import type { Project } from "../project";
import { propose, start, withdraw } from "../proposals";
import { findSaved, savedNames, type Scope } from "../saved/library";
import { createDraft, scriptName } from "../scripts/drafts";
import { requireHeaderIfSaved } from "../scripts/findScript";
import { diagnosticsText } from "../scripts/scriptFacts";
import { runText } from "./runText";
import { PATH, SCRIPT, scriptPathOf } from "./scriptInput";
import {
  count,
  defineTool,
  orDeclined,
  requireOneOf,
  RUN_ID,
  text,
  type ToolCall,
  type ToolHost,
} from "./tool";
import { waitForRun } from "./waiting";

const ARGS: JsonSchema = {
  type: "object",
  description:
    "Values for the args that the script's header declares. A Claude Code workflow takes any object, or another value as { args: VALUE }.",
};

const RUN_OPTIONS = {
  name: text("A short label for the run, in the user's language."),
  max_concurrency: count("Asks at once. Only if the user asks."),
  subagent_model: text("An id from dwf_listModels. Only if the user asks."),
  fresh: {
    type: "boolean",
    description: "Take no answer from the cache. Only if the user asks.",
  } satisfies JsonSchema,
};

const SETTING_OF = {
  max_concurrency: "concurrency",
  subagent_model: "model",
  max_requests: "maxRequests",
  max_tokens: "maxTokens",
  max_cost: "maxCost",
} as const;

interface LaunchInput {
  script?: string;
  path?: string;
  name?: string;
  max_concurrency?: number;
  subagent_model?: string;
  fresh?: boolean;
}

/** A field that is given as null goes back to the user's default. */
async function settingsOf(
  project: Project,
  input: LaunchInput,
  nulls: string[],
): Promise<Partial<RunSettings>> {
  if (input.subagent_model) {
    const available = await availableModels(project);
    if (!isAvailable(input.subagent_model, available))
      throw new Refusal(
        `There is no model ${input.subagent_model}. Available: ${available.ids.join(", ") || "none"}.`,
      );
  }
  const defaults = nulls.length > 0 ? await project.defaultSettings() : undefined;
  const entries = Object.entries(SETTING_OF).map(
    ([field, setting]) =>
      [setting, nulls.includes(field) ? defaults?.[setting] : input[field as keyof LaunchInput]] as const,
  );
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** `errors` is what to tell the model if the file cannot run. */
async function checkFile(host: ToolHost, project: Project, file: string) {
  const source = host.files.read(file);
  const { check } = await project.compile({ source });
  // The model sends this path back, and in several folders a relative one could name another's file.
  const inside = relative(project.workspace, file);
  const isPlain = (await host.projects()).length === 1 && !inside.startsWith("..") && !isAbsolute(inside);
  const shownPath = isPlain ? inside.replaceAll("\\", "/") : file;
  const listed = diagnosticsText(shownPath, source, check.diagnostics);
  const errors = `Nothing was started. Edit ${shownPath}, then call again with that path. dwf_readAuthoringGuide has the rules.\n${listed}`;
  return { header: check.header, shownPath, listed, errors: check.ok ? undefined : errors };
}

/** Where only the agent can tell the user, a run that ends this soon spares it a request to fetch the result. */
const QUICK_RUN_MS = 3000;

/** How a run that has just started stands, as the rest of a sentence about it. */
async function standing({ host, signal }: ToolCall, { runs }: Project, runId: string): Promise<string> {
  if (!host.isSilent) return "is working in the background, and they will be told when it ends.";
  const state = await waitForRun(runs, runId, QUICK_RUN_MS, signal);
  if (state) return `needs no waiting for:\n${runText(state)}`;
  return "is working in the background, and nobody is told when it ends: dwf_waitForWorkflowRun gives its result.";
}

interface CreateInput extends LaunchInput {
  saved?: { name: string; args?: JsonObject; scope?: Scope };
  args?: JsonObject;
}

export const createWorkflow = defineTool<CreateInput>({
  name: "dwf_createWorkflow",
  reference: "createWorkflow",
  icon: "play",
  description:
    "Starts a workflow: a TypeScript script that puts subagents to work in the background. Call it only when the user asks for a workflow; a large or many-step task is no reason. Check dwf_listSavedWorkflows first, and read dwf_readAuthoringGuide before writing a script. Give exactly one of script, path and saved. A script is stored as a draft: after errors, edit that file and call again with path. The user approves or declines the run, and you get its id.",
  properties: {
    script: SCRIPT,
    path: PATH,
    saved: {
      type: "object",
      description:
        'A saved workflow. "review" is built in: it reviews the changes since the merge base, with the optional args base and focus.',
      properties: {
        name: text("Its name."),
        args: ARGS,
        scope: {
          type: "string",
          description: "By default project, then global.",
          enum: ["project", "global"],
        },
      },
      required: ["name"],
    },
    args: ARGS,
    ...RUN_OPTIONS,
  },
  async run(input, call) {
    const { host, signal } = call;
    const { script, path, saved } = input;
    requireOneOf({ script, path, saved });
    const given = path ? await scriptPathOf(host, path) : undefined;
    const holder =
      saved && onlyProjectWhere(await host.projects(), (root) => findSaved(root, saved.name, saved.scope));
    const project = holder ?? (await host.projectOf(given));
    project.requireTrust();
    const settings = await settingsOf(project, input, []);
    const file = saved
      ? (findSaved(project.workspace, saved.name, saved.scope)?.path ??
        (saved.name === "review" && builtInPath(project.distDir, "review")))
      : (given ?? createDraft(project.workspace, input.name ?? "", script!));
    if (!file) throw new Refusal(`No workflow is saved as ${saved?.name}. ${savedNames(project.workspace)}`);

    const { header, errors, shownPath, listed } = await checkFile(host, project, file);
    if (errors) return errors;
    requireHeaderIfSaved({ name: shownPath, isSaved: saved !== undefined }, header);
    const { args, problems } = inEnglish(() => resolveArgs(header, saved?.args ?? input.args ?? {}));
    const messages = problems.map(({ message }) => message);
    if (messages.length > 0)
      return [`Nothing was started. The args do not fit ${shownPath}:`, ...messages].join("\n");

    const outcome = await host
      .offerRun(
        project,
        { file, name: input.name || scriptName(file), args, settings, fresh: input.fresh },
        signal,
      )
      .then(
        async (runId) => `The user approved it. Run ${runId} ${await standing(call, project, runId)}`,
        orDeclined,
      );
    return `${outcome}\nScript: ${shownPath}\n${listed}`.trim();
  },
});

interface AmendInput extends LaunchInput {
  run_id: string;
  max_requests?: number;
  max_tokens?: number;
  max_cost?: number;
  ask_again?: string[];
}

export const amendWorkflow = defineTool<AmendInput>({
  name: "dwf_amendWorkflow",
  reference: "amendWorkflow",
  icon: "edit",
  description:
    "Replaces a run, in any state, with one that reuses its finished work, once the user approves. Use it only when the user wants that run changed. What you leave out is inherited; null resets a setting. Concurrency or budget alone retunes a running run in place.",
  properties: {
    run_id: RUN_ID,
    script: SCRIPT,
    path: PATH,
    ...RUN_OPTIONS,
    max_requests: count("The run's request budget."),
    max_tokens: count("The run's token budget."),
    max_cost: { type: "number", description: "The run's budget in US dollars.", minimum: 0.01 },
    ask_again: {
      type: "array",
      items: { type: "string" },
      description: "Subagents' names, or asks' ids, whose answers the user wants made anew.",
    },
  },
  required: ["run_id"],
  async run(input, call) {
    const { host, signal, nulls } = call;
    const { run_id: runId, script, path, name, fresh, ask_again: askAgain } = input;
    if (script && path) requireOneOf({ script, path });
    const run = await findRun(await host.projects(), runId);
    run.requireTrust();
    const [state, settings] = await Promise.all([stateOf(run), settingsOf(run, input, nulls)]);
    const origin = state.origin!;

    if (!script && !path) {
      const { id, effect, launch } = await propose(run, {
        ...origin,
        name: name || origin.name,
        settings,
        askAgain,
        amends: state,
      });
      try {
        if (effect === "retune") {
          await confirmIfRaised(run, state, launch.settings);
          await start(id);
          return `The run goes on with ${launch.settings.concurrency} asks at once and a budget of ${inEnglish(() => budgetWords(launch.settings))}.`;
        }
      } finally {
        withdraw(id);
      }
    }

    const given = path ? await scriptPathOf(host, path) : undefined;
    if (
      !askAgain?.length &&
      // The files that it uses may have changed.
      !origin.script.library &&
      Object.keys(settings).length === 0 &&
      (given ? host.files.read(given) : script) === origin.script.source
    ) {
      throw new Refusal(
        "That is the script that already ran (script_unchanged). Edit it first, or give no script to redo only what changed files affect.",
      );
    }
    const file = script ? createDraft(run.workspace, name || origin.name, script) : given;
    const checked = file ? await checkFile(host, run, file) : undefined;
    if (checked?.errors) return checked.errors;

    const outcome = await host
      .offerRun(run, { file, name: name || undefined, settings, fresh, askAgain, amends: runId }, signal)
      .then(
        async (approved) =>
          approved === runId
            ? "The user changed only its limits, and the same run goes on."
            : `The user approved it. Run ${approved} takes its place. It ${await standing(call, run, approved)}`,
        orDeclined,
      );
    return checked ? `${outcome}\nScript: ${checked.shownPath}` : outcome;
  },
});
