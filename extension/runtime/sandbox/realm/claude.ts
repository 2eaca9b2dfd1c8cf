// The globals of Claude Code's dialect, made of the calls that our own scripts make.
import type { Json } from "../../../base/json";
import { narrowSchema } from "../../../base/narrowSchema";
import { WHOLE_ARGS } from "../../../protocol/argRules";
import type { ErrorCode } from "../../../protocol/errors";
import type { SiteId } from "../../../protocol/script";
import { type AgentType, type ClaudeSetup, EFFORTS } from "../../../protocol/wire";
import type { EngineLink, Facade } from "./host";

interface AgentOptions extends Pick<AgentType, "model" | "effort" | "isolation"> {
  label?: unknown;
  phase?: unknown;
  schema?: Json;
  agentType?: string;
}

type Stage = (previous: unknown, item: unknown, index: number) => unknown;

/** The subagent did answer, but gave no valid value. After any other failure `agent()` gives null. */
const THROWN: (ErrorCode | undefined)[] = ["ValidationFailed", "ResultNotSubmitted"];
const MAX_NAME_IN_WORKTREE = 60;

export function claudeHost(link: EngineLink, host: Facade, { models, agentTypes }: ClaudeSetup) {
  const textOf = (value: unknown) => (typeof value === "string" ? value : String(JSON.stringify(value)));
  const log = (...parts: unknown[]) =>
    host.log(parts.map((part) => (part instanceof Error ? String(part) : textOf(part))).join(" "));
  const replacedModels = new Set<string>();
  const worktreeCounts = new Map<string, number>();

  function typeNamed(name: string | undefined): AgentType {
    if (!name) return {};
    if (Object.hasOwn(agentTypes, name)) return agentTypes[name]!;
    throw new TypeError(
      `The run has no agent type "${name}". Define it in .claude/agents, and write agentType in the options of the call.`,
    );
  }

  /** As a persona has it: `sonnet$high`, or `$high` for the run's own model. */
  function modelOf(id: string | undefined, effort: string | undefined): string | undefined {
    if (effort && !EFFORTS.includes(effort))
      throw new TypeError(`effort must be one of ${EFFORTS.join(", ")}, not "${effort}".`);
    const named = id && models.includes(id) ? id : "";
    if (id && !named && id !== "inherit" && !replacedModels.has(id)) {
      replacedModels.add(id);
      log(`The model "${id}" was not known before the run, so the run's own model takes its place.`);
    }
    return named + (effort ? `$${effort}` : "") || undefined;
  }

  function worktreeFor(isolation: string | undefined, label = "agent"): string | undefined {
    if (!isolation) return undefined;
    if (isolation !== "worktree") throw new TypeError(`isolation must be "worktree", not "${isolation}".`);
    const name = label.slice(0, MAX_NAME_IN_WORKTREE).toWellFormed();
    worktreeCounts.set(name, (worktreeCounts.get(name) ?? 0) + 1);
    return host.inThisCall(`${name} #${worktreeCounts.get(name)}`);
  }

  async function agent(actorSite: SiteId, askSite: SiteId, prompt: unknown, given?: AgentOptions | null) {
    if (typeof prompt !== "string" || prompt.trim() === "")
      throw new TypeError(`agent() needs a prompt, as text. It was given ${textOf(prompt) || "none"}.`);
    // As a callback of `map` or a stage of a pipeline, it gets an index or an item here.
    const options = (typeof given === "object" && given) || {};
    const { model, effort, isolation, ...role } = typeNamed(options.agentType);
    const name =
      options.label === undefined || options.label === null ? options.agentType : textOf(options.label);
    const schema = options.schema
      ? narrowSchema(JSON.parse(JSON.stringify(options.schema)) as Json)
      : undefined;
    const chosen = modelOf(options.model ?? model, options.effort ?? effort);
    const worktree = worktreeFor(options.isolation ?? isolation, name);
    const persona = { ...role, model: chosen, worktree, onBranch: worktree ? true : undefined };
    const inPhase = options.phase ? link.apart(textOf(options.phase).trim()) : link;
    const subagent = link.tell(actorSite, [name, persona], { nameScope: link.nextStepId(actorSite) });
    // To attach a file is to read it.
    const canRead =
      role.onlyTools?.includes("read_file") !== false && !role.withoutTools?.includes("read_file");
    try {
      return await inPhase.ask(
        askSite,
        [subagent, prompt, { schema }],
        canRead ? host.mentionsIn(prompt) : [],
      );
    } catch (error) {
      if (THROWN.includes((error as { code?: ErrorCode }).code)) throw error;
      return null;
    }
  }

  /** A mistake in the script would otherwise leave nothing but a null to go by. */
  async function orNull(what: string, work: () => unknown): Promise<unknown> {
    try {
      return await work();
    } catch (error) {
      log(`${what} failed, and gives null: ${link.describe(error)}`);
      return null;
    }
  }

  async function parallel(tasks: unknown) {
    if (!Array.isArray(tasks) || !tasks.every((task) => typeof task === "function"))
      throw new TypeError("parallel() takes a list of functions, as in parallel([() => agent(…)]).");
    const started = (tasks as (() => unknown)[]).map((task, at) =>
      orNull(`Task ${at + 1} of parallel()`, task),
    );
    return await Promise.all(started);
  }

  async function pipeline(items: unknown, ...stages: Stage[]) {
    if (!Array.isArray(items) || !stages.every((stage) => typeof stage === "function"))
      throw new TypeError("pipeline() takes a list of items, and then a function for each stage.");
    async function throughStages(item: unknown, index: number) {
      let value = item;
      for (const stage of stages) if (value !== null) value = await stage(value, item, index);
      return value;
    }
    const started = items.map((item, at) =>
      orNull(`Item ${at + 1} of pipeline()`, () => throughStages(item, at)),
    );
    return await Promise.all(started);
  }

  return {
    templateValue: host.templateValue,
    template: host.template,
    workflow: host.workflow,
    args: host.args[WHOLE_ARGS],
    agent: (actorSite: SiteId, askSite: SiteId) => (prompt: unknown, options?: AgentOptions) =>
      agent(actorSite, askSite, prompt, options),
    parallel,
    pipeline,
    phase: (title: unknown) => host.enterPhase(textOf(title)),
    log: (text: unknown) => log(text),
    console: { log, info: log, warn: log, error: log, debug: log, table: log, dir: log },
    budget: Object.freeze({
      get total() {
        return link.budget().total;
      },
      spent: () => link.budget().spent,
      remaining: () => Math.max(0, (link.budget().total ?? Infinity) - link.budget().spent),
    }),
  };
}
