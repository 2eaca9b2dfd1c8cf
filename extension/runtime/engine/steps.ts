import type { AskResult } from "../../protocol/ask";
import type { Subagent, EngineEvent, StepId, Outcome, RunOrigin } from "../../protocol/events";
import { schemaOf, siteOf } from "../../protocol/events";
import { hasEffect, type Site, type SiteId } from "../../protocol/script";
import type { Observation } from "../../protocol/world";
import type { Artifacts } from "./artifacts";
import type { AskPerson, EnginePorts, ReusePort } from "./ports";
import type { StandIns } from "../rehearsal/standIns";
import type { Step } from "./scriptReader";

export type StepResult = AskResult & { saw?: Observation[] };
export type QueueName = "asks" | "commands" | "worktreeCommands" | "merges" | "reads" | "artifacts" | "waits";

export interface StepContext {
  ports: EnginePorts;
  origin: RunOrigin;
  subagents: ReadonlyMap<StepId, Subagent>;
  sites: ReadonlyMap<SiteId, Site>;
  artifacts: Artifacts;
  reuse?: ReusePort;
  /** Present in a rehearsal. */
  standIns?: StandIns;
  record: (event: EngineEvent) => void;
}

export function queueOf({ input }: Step): QueueName {
  if (input.kind === "world") {
    const { op, worktree } = input.call;
    if (op === "run") return worktree === undefined ? "commands" : "worktreeCommands";
    return hasEffect(op) ? "merges" : "reads";
  }
  return input.kind === "ask" ? "asks" : input.kind === "artifact" ? "artifacts" : "waits";
}

/** Reads and artifacts are quick and safe to repeat, so only their results are recorded. */
export function isAnnounced(step: Step): boolean {
  const queue = queueOf(step);
  return queue !== "reads" && queue !== "artifacts";
}

const settled = (outcome: Outcome, saw?: Observation[]): StepResult => ({ kind: "settled", outcome, saw });

/** Carries out one step for real, or as a rehearsal does. */
export async function perform(step: Step, context: StepContext, signal: AbortSignal): Promise<StepResult> {
  const { nodeId, site, input } = step;
  const { ports, origin, subagents, sites, artifacts, record, standIns } = context;
  const isInWorktree = input.kind === "ask" && subagents.get(input.actorId)!.persona.worktree !== undefined;
  if (context.reuse && (isInWorktree || (input.kind === "world" && hasEffect(input.call.op)))) {
    const askPerson: AskPerson = async (question) => {
      const reply = await ports.agents.askUser({ nodeId, ...question }, signal);
      if (reply.kind === "halted") return reply;
      return reply.outcome.ok && typeof reply.outcome.value === "string" ? reply.outcome.value : "";
    };
    const instead = await context.reuse.beforeCommand(step, ports.canPrompt ? askPerson : undefined);
    if (instead) return instead;
  }
  if (isAnnounced(step)) record({ type: "node-dispatched", nodeId });
  signal.throwIfAborted();
  const schema = schemaOf(origin.script, nodeId, input);
  const madeUp = standIns?.resultOf(step, schema);
  if (madeUp) return settled(madeUp);
  switch (input.kind) {
    case "ask": {
      const subagentSite = sites.get(siteOf(input.actorId));
      const usual = subagentSite?.kind === "actor" ? subagentSite.submit : ({ kind: "generic" } as const);
      const submit = input.schema ? ({ kind: "mono", schema: input.schema } as const) : usual;
      const subagent = subagents.get(input.actorId)!;
      const { instructions, files, timeoutMs } = input;
      return ports.agents.answer(
        { nodeId, subagent, instructions, files, timeoutMs, mentions: step.mentions, schema, submit },
        signal,
      );
    }
    case "question": {
      const { kind, ...question } = input;
      return ports.agents.askUser({ nodeId, ...question }, signal);
    }
    case "world": {
      // The intent must be on disk first, or a resume could repeat the command without knowing.
      // A worktree sees to that itself, while it makes its folder ready.
      if (input.call.op === "run" && input.call.worktree === undefined) {
        await ports.journal.sync();
        signal.throwIfAborted();
      }
      const { outcome, saw } = await ports.world.perform(input.call, signal, nodeId);
      const [seen] = standIns && input.call.op === "read" ? saw : [];
      const placeholder =
        seen?.kind === "file" &&
        seen.hash === null &&
        standIns!.placeholderToRead(input.call.args[0] as string);
      return placeholder ? settled({ ok: true, value: placeholder }) : settled(outcome, saw);
    }
    case "artifact": {
      const kind = site.kind === "artifact" && site.artifactKind === "file" ? "file" : "markdown";
      const ifMissing = (path: string) => standIns?.placeholderToPublish(path);
      return settled({
        ok: true,
        value: await artifacts.publish(nodeId, input.artifactId, kind, step.args, ifMissing),
      });
    }
    case "sleep":
      await ports.sleep(input.ms, signal, nodeId);
      return settled({ ok: true });
    case "hole":
      throw new Error("Only a fill settles a hole.");
  }
}
