import type { ScriptQuestion } from "../runtime/engine/ports";
import type { AgentEvent, PermissionDecision, TranscriptEntry } from "../protocol/agentEvents";
import type { AgentPort, Ask, AskResult } from "../protocol/ask";
import type { RunEvent } from "../protocol/events";
import type { ExternalTools, ModelCatalog } from "../protocol/model";
import type { Usage } from "../protocol/usage";
import type { RunSettings } from "../protocol/settings";
import type { BlobStore } from "../protocol/world";
import type { World } from "../workspace/world";
import type { ProjectInstructions } from "./conversation/projectInstructions";
import type { Need } from "./permissions/permissionPrompts";
import type { OutageLimits } from "./requests/providerHealth";

export interface AgentDeps {
  runId: string;
  models: ModelCatalog;
  world: World;
  /** What an ask's tools work on, where that is not simply the workspace. */
  worldOf?: (ask: Ask) => Promise<World>;
  blobs: BlobStore;
  settings: () => RunSettings;
  /** The run's events from earlier sessions. */
  history: readonly RunEvent[];
  /** The conversation of a subagent's reused asks, which all come before its first live one. */
  reusedEntries?: (actorId: string) => { nodeId: string; entry: TranscriptEntry }[];
  /** The same throughout a session. */
  projectInstructions: () => Promise<ProjectInstructions>;
  /** The run's total, which `record` updates at once. */
  usage: () => Usage;
  /** How many of the run's asks are queued, working or waiting. */
  openAsks: () => number;
  record: (event: AgentEvent) => void;
  /** Resolves when everything recorded is on disk. */
  sync: () => Promise<void>;
  /** Whether anybody is there to grant a permission. */
  canPrompt: boolean;
  /** Nobody will answer a question. */
  unattended?: boolean;
  externalTools?: ExternalTools;
  /** How long a request may be silent before it is first made again. */
  silenceMs?: number;
  /** How long a provider may keep failing before the run stops. */
  outageLimits?: OutageLimits;
  /** How long the run may go without progress before it says so. */
  stallNoticeMs?: number;
}

/** The subagents of one session of one run. Each method that returns false found nothing to act on. */
export interface AgentPool extends AgentPort {
  answerQuestion(questionId: string, text: string): boolean;
  permit(requestId: string, decision: PermissionDecision): boolean;
  /** Gives up the ask's request in flight, or its wait for the provider, and sends it again. */
  retryAsk(nodeId: string): boolean;
  /** The script's own question. Its value is the answer. */
  askUser(question: ScriptQuestion, signal: AbortSignal): Promise<AskResult>;
  /** Asks for a permission in a step of the script's own. False if it is refused. */
  isPermitted(nodeId: string, need: Need, signal: AbortSignal): Promise<boolean>;
  dispose(): void;
}
