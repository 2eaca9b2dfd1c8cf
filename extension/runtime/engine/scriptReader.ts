import { WorkflowError } from "../../protocol/errors";
import type { AskOptions, Subagent, EngineEvent, StepId, StepInput, Persona } from "../../protocol/events";
import { isJsonObject, type Json } from "../../base/json";
import { splitModelId } from "../../protocol/modelIds";
import {
  type CommandCall,
  meansReadOnly,
  type ScriptManifest,
  type Site,
  type SiteId,
} from "../../protocol/script";
import type { AskHints, SiteCall } from "../../protocol/wire";
import { formatBytes, formatCount } from "../../wording/words";
import { requireApprovedOptions } from "./approvedOptions";
import type { Artifacts } from "./artifacts";
import { byteLength, LIMITS } from "./limits";
import { Phases } from "./phases";
import { hashInput, type Replay } from "./replay";

/** A call that the script awaits. */
export interface Step extends AskHints {
  nodeId: StepId;
  site: Site;
  args: Json[];
  input: StepInput;
  inputHash: string;
  phase?: string;
}

/**
 * Reads one child's calls, trusting none: it numbers them, checks each against the compiled script,
 * and records those that need no reply. A call that must end the run throws a `WorkflowError`.
 */
export class ScriptReader {
  readonly subagents = new Map<StepId, Subagent>();
  readonly sites: Map<SiteId, Site>;
  private readonly commands: Map<SiteId, CommandCall>;
  private readonly ordinals = new Map<SiteId, number>();
  private readonly subagentNames = new Set<string>();
  private readonly worktreeNames = new Set<string>();
  private readonly progress = { lines: 0, bytes: 0, muted: false };
  private readonly reports = { count: 0, bytes: 0 };
  private readonly asksForModel: boolean;
  private readonly announced = new Set<string>();
  private readonly phases: Phases;

  constructor(
    private readonly script: ScriptManifest,
    private readonly replay: Replay,
    private readonly artifacts: Artifacts,
    private readonly record: (event: EngineEvent) => void,
  ) {
    this.sites = new Map(script.sites.map((site) => [site.id, site]));
    this.commands = new Map(script.commands.map((command) => [command.siteId, command]));
    this.phases = new Phases(script);
    this.asksForModel = script.sites.some((site) => site.kind === "question" && site.pick === "model");
  }

  log(message: string): void {
    this.recordProgress({ type: "log", message }, message.length);
  }

  enterPhase(name: string): void {
    if (name === this.phases.latest) return;
    this.phases.enter(name);
    this.announcePhase(name);
  }

  private announcePhase(name: string): void {
    this.announced.add(name);
    this.recordProgress({ type: "phase-entered", name }, name.length);
  }

  call({ siteId, args, mentions, depth, ...scope }: SiteCall): Step | undefined {
    const site = this.sites.get(siteId);
    if (!site) throw new WorkflowError("MissingAskSpec", `The approved script has no site "${siteId}".`);
    const ordinal = (this.ordinals.get(siteId) ?? 0) + 1;
    this.ordinals.set(siteId, ordinal);
    const nodeId = `${siteId}@${ordinal}`;
    const input = this.read(nodeId, site, args, text(scope.nameScope));
    // Calls that each have their own phase take turns, so only the first of a phase is news.
    const own = input && text(scope.phase);
    if (own && !this.announced.has(own)) this.announcePhase(own);
    const phase = own || this.phases.of(siteId);
    const hints = { mentions: isTextList(mentions) ? mentions : undefined, depth: Number(depth) || 0 };
    return input && { nodeId, site, args, input, inputHash: hashInput(args), phase, ...hints };
  }

  private read(nodeId: StepId, site: Site, args: Json[], nameScope?: string): StepInput | undefined {
    const [first, second] = args;
    switch (site.kind) {
      case "actor":
        return void this.createSubagent(
          {
            actorId: nodeId,
            name: text(first) || undefined,
            ...(nameScope && { sharesName: true }),
            persona: persona(second),
          },
          nameScope,
        );
      case "report":
        return void this.report(nodeId, first ?? null, site.artifactId);
      case "artifact":
        if (site.artifactKind === "file" || site.artifactKind === "markdown") {
          return { kind: "artifact", artifactId: site.artifactId };
        }
        return void this.artifacts.declare(nodeId, site.artifactId, site.artifactKind, second);
      case "ask":
        if (typeof first !== "string" || !this.subagents.has(first)) {
          throw new WorkflowError(
            "UnknownActor",
            "ask was called on a value that did not come from agent().",
          );
        }
        return { kind: "ask", actorId: first, instructions: text(second) ?? "", ...askOptions(args[2]) };
      case "worktree":
        return void this.createWorktree(first);
      case "world-read": {
        const own = site.inWorktree ? args.slice(1) : args;
        if (site.op === "run" && own[0] !== site.command) {
          throw new WorkflowError("DriverError", `Only "${site.command}" was approved at ${site.id}.`);
        }
        if (site.op === "run") requireApprovedOptions(this.commands.get(site.id), own[2]);
        return {
          kind: "world",
          call: { op: site.op, args: own, ...(site.inWorktree && { worktree: this.knownWorktree(first) }) },
        };
      }
      case "question": {
        const { context, suggestions } = isJsonObject(second) ? second : {};
        return {
          kind: "question",
          question: text(first) ?? "",
          context: text(context),
          pick: site.pick,
          suggestions: Array.isArray(suggestions)
            ? suggestions.flatMap((each) => text(each) ?? [])
            : undefined,
        };
      }
      case "sleep":
        if (typeof first === "number" && first >= 0) return { kind: "sleep", ms: first };
        throw new WorkflowError("DriverError", "sleep() takes a finite number of milliseconds, 0 or more.");
      case "hole":
        return { kind: "hole", name: site.name, prompt: text(first)?.slice(0, LIMITS.holePromptLength) };
      case "join":
        throw new WorkflowError("MissingAskSpec", `${site.id} is not a site that can be called.`);
    }
  }

  private createWorktree(name: Json | undefined): void {
    if (typeof name !== "string" || name.trim() === "" || name.length > LIMITS.worktreeNameLength)
      throw new WorkflowError(
        "DriverError",
        `A worktree's name must be text, of 1 to ${formatCount(LIMITS.worktreeNameLength)} characters.`,
      );
    if (this.worktreeNames.has(name))
      throw new WorkflowError(
        "DriverError",
        `Two worktrees are named "${name}". Share the first, or give each its own name.`,
      );
    if (this.worktreeNames.size >= LIMITS.worktrees)
      throw new WorkflowError(
        "DriverError",
        `A run may create ${formatCount(LIMITS.worktrees)} worktrees at most.`,
      );
    this.worktreeNames.add(name);
    if (!this.replay.isRepeat("worktree-created")) this.record({ type: "worktree-created", worktree: name });
  }

  private knownWorktree(name: Json | undefined): string {
    if (typeof name === "string" && this.worktreeNames.has(name)) return name;
    throw new WorkflowError(
      "DriverError",
      "A value that did not come from worktree() was used as a worktree.",
    );
  }

  private createSubagent(subagent: Subagent, nameScope = ""): void {
    const { name, persona } = subagent;
    if (persona.onBranch) this.createWorktree(persona.worktree);
    if (persona.worktree !== undefined) this.knownWorktree(persona.worktree);
    if (this.subagents.size >= LIMITS.subagents) {
      throw new WorkflowError(
        "DriverError",
        `A run may create ${formatCount(LIMITS.subagents)} subagents at most.`,
      );
    }
    if (persona.model !== undefined && !this.mayUse(persona.model)) {
      throw new WorkflowError(
        "DriverError",
        `The approved script does not name the model "${persona.model}".`,
      );
    }
    const scopedName = `${nameScope}\0${name}`;
    if (name !== undefined && this.subagentNames.has(scopedName)) {
      throw new WorkflowError(
        "DuplicateActorName",
        `Two subagents are named "${name}". Keep the first and ask it again, or give each its own name.`,
      );
    }
    if (name !== undefined) this.subagentNames.add(scopedName);
    this.subagents.set(subagent.actorId, subagent);
    if (!this.replay.isRepeat("actor-created")) this.record({ type: "actor-created", ...subagent });
  }

  /** A level may be added to a model that the script names, or to the run's own. */
  private mayUse(model: string): boolean {
    const { id, effort } = splitModelId(model);
    const { models } = this.script;
    return this.asksForModel || models.includes(model) || (!!effort && (id === "" || models.includes(id)));
  }

  private report(nodeId: StepId, item: Json, artifactId: string | undefined): void {
    if (artifactId !== undefined && !this.artifacts.isDashboard(artifactId)) {
      throw new WorkflowError(
        "ArtifactUndeclared",
        `Declare the dashboard "${artifactId}" before reporting to it.`,
      );
    }
    const bytes = byteLength(JSON.stringify(item));
    const passed =
      (bytes > LIMITS.reportBytes && `${formatBytes(LIMITS.reportBytes)} for one item`) ||
      (++this.reports.count > LIMITS.reports && `${formatCount(LIMITS.reports)} items in a run`) ||
      ((this.reports.bytes += bytes) > LIMITS.allReportsBytes &&
        `${formatBytes(LIMITS.allReportsBytes)} in a run`);
    if (passed) throw new WorkflowError("ReportCapExceeded", `report() passed its cap of ${passed}.`);
    if (!this.replay.isRepeat("report")) this.record({ type: "report", nodeId, item, artifactId });
  }

  /** Past the cap, progress is dropped with a notice: too many logs should not cost a run its work. */
  private recordProgress(event: EngineEvent & { type: "log" | "phase-entered" }, size: number): void {
    if (this.progress.muted) return;
    this.progress.muted =
      ++this.progress.lines > LIMITS.progressLines || (this.progress.bytes += size) > LIMITS.progressBytes;
    const cap = `${formatCount(LIMITS.progressLines)} lines or ${formatBytes(LIMITS.progressBytes)}`;
    const kept: typeof event = this.progress.muted
      ? { type: "log", message: `The log passed its cap of ${cap}. Later logs and phases are not kept.` }
      : event;
    if (!this.replay.isRepeat(kept.type)) this.record(kept);
  }
}

function text(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === "string");
}

function askOptions(given: Json | undefined): AskOptions {
  const { files, timeoutMs, schema } = isJsonObject(given) ? given : {};
  const refuse = (rule: string, value: Json) =>
    new WorkflowError("DriverError", `An ask's ${rule}, not ${JSON.stringify(value).slice(0, 200)}.`);
  if (files !== undefined && !isTextList(files)) throw refuse("files must be a list of paths", files);
  if (timeoutMs !== undefined && !(typeof timeoutMs === "number" && timeoutMs > 0))
    throw refuse("timeoutMs must be a number above 0", timeoutMs);
  return {
    ...(files && { files }),
    ...(timeoutMs && { timeoutMs }),
    ...(isJsonObject(schema) && { schema }),
  };
}

function persona(given: Json | undefined): Persona {
  if (!isJsonObject(given)) return { system: text(given) };
  return {
    system: text(given.system),
    model: text(given.model),
    worktree: text(given.worktree),
    readOnly: given.readOnly || meansReadOnly(given.tools) ? true : undefined,
    maxRounds: typeof given.maxRounds === "number" ? given.maxRounds : undefined,
    ...(given.onBranch === true && { onBranch: true }),
    ...(isTextList(given.onlyTools) && { onlyTools: given.onlyTools }),
    ...(isTextList(given.withoutTools) && { withoutTools: given.withoutTools }),
  };
}
