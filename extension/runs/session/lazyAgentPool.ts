import type { AgentDeps, AgentPool } from "../../agent/agentPool";
import type { ProjectInstructions } from "../../agent/conversation/projectInstructions";
import type { AgentPoolPort, ScriptQuestion } from "../../runtime/engine/ports";
import type { AgentEvent } from "../../protocol/agentEvents";
import type { Ask, AskResult } from "../../protocol/ask";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { StepId, RunEvent } from "../../protocol/events";
import type { World } from "../../workspace/world";
import type { RunsHost } from "../api";
import type { Recorder } from "./recorder";

interface Setup {
  host: RunsHost;
  world: World;
  worldOf: AgentDeps["worldOf"];
  recorder: Recorder;
  history: readonly RunEvent[];
  reusedEntries: AgentDeps["reusedEntries"];
  onWaitingForPerson(nodeId: StepId, waiting: boolean): void;
}

/** A session's subagents. Their code is loaded on the first live ask or question, since a run may have none. */
export class LazyAgentPool implements AgentPoolPort {
  loaded: AgentPool | undefined;
  private loading: Promise<AgentPool> | undefined;
  private instructions: Promise<ProjectInstructions> | undefined;
  /** For each open question that asks for a model, the ids to choose from. */
  private readonly modelChoices = new Map<StepId, string[]>();

  constructor(private readonly setup: Setup) {}

  async answer(ask: Ask, signal: AbortSignal): Promise<AskResult> {
    return (await this.loadOnce()).answer(ask, signal);
  }

  async askUser({ pick, ...question }: ScriptQuestion, signal: AbortSignal): Promise<AskResult> {
    if (pick === "stop") return this.stopOnce(question);
    if (this.setup.host.unattended)
      return { kind: "halted", reason: "unattended", message: `The script asks: ${question.question}` };
    if (pick === "model") {
      try {
        question.suggestions = (await this.setup.host.models.list()).map(({ id }) => id);
        this.modelChoices.set(question.nodeId, question.suggestions);
      } catch (error) {
        return { kind: "halted", reason: "provider", message: messageOf(error) };
      }
    }
    return (await this.loadOnce()).askUser(question, signal);
  }

  readonly isPermitted: AgentPool["isPermitted"] = async (...request) =>
    (await this.loadOnce()).isPermitted(...request);

  answerQuestion(questionId: string, answer: string): boolean {
    const open = this.setup.recorder.state.questions.find((each) => each.questionId === questionId);
    const models = this.modelChoices.get(open?.nodeId ?? "") ?? [];
    if (models.length > 0 && !models.includes(answer)) {
      throw new Refusal(
        `"${answer}" is not an available model. Choose from: ${models.slice(0, 20).join(", ")}.`,
      );
    }
    return this.loaded?.answerQuestion(questionId, answer) ?? false;
  }

  /** Read once, so that an edit in mid-run changes neither the prefix of conversations nor the keys of asks. */
  readonly projectInstructions = () => (this.instructions ??= this.readInstructions());

  private async readInstructions(): Promise<ProjectInstructions> {
    const { world, recorder } = this.setup;
    const instructions = await (
      await import("../../agent/conversation/projectInstructions")
    ).projectInstructions(world);
    if (recorder.state.status === "running")
      recorder.record({ type: "instructions-read", hash: instructions.hash });
    return instructions;
  }

  /** The script stops its own run, and goes on from there when it is resumed. */
  private stopOnce({ nodeId, question }: ScriptQuestion): AskResult {
    const resumed = this.setup.history.some(
      (event) => event.type === "node-dispatched" && event.nodeId === nodeId,
    );
    return resumed
      ? { kind: "settled", outcome: { ok: true } }
      : { kind: "halted", reason: "user", message: question };
  }

  private loadOnce(): Promise<AgentPool> {
    return (this.loading ??= this.load());
  }

  private async load(): Promise<AgentPool> {
    const { host, world, recorder, history, reusedEntries } = this.setup;
    const { state, writer, sync } = recorder;
    const { createAgentPool } = await import("../../agent/agentPool");
    await this.projectInstructions();
    this.loaded = createAgentPool({
      runId: state.runId,
      models: host.models,
      canPrompt: host.canPrompt,
      unattended: host.unattended,
      externalTools: host.externalTools,
      world,
      worldOf: this.setup.worldOf,
      history,
      reusedEntries,
      projectInstructions: this.projectInstructions,
      sync,
      blobs: writer.blobs,
      settings: () => state.settings,
      usage: () => state.usage,
      openAsks: () => state.asks.queued + state.asks.running + state.asks.waiting,
      record: (event) => this.record(event),
    });
    return this.loaded;
  }

  private record(event: AgentEvent): void {
    this.setup.recorder.record(event);
    if (event.type !== "node-waiting" && event.type !== "node-executing") return;
    this.setup.onWaitingForPerson(
      event.nodeId,
      event.type === "node-waiting" && (event.waitingFor !== "provider" || event.yields === true),
    );
  }
}
