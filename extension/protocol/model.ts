import type { JsonObject } from "../base/json";
import type { RequestUsage } from "./usage";

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as JSON text, which may be broken. */
  json: string;
  /** What the provider attached to the call and wants back with it, such as a thought signature. */
  attachment?: JsonObject;
}

/**
 * The signed thinking of a reply, which its provider wants back unchanged. Only the adapter that made it
 * reads it, and only for the same model. The reply's text and tool calls are not repeated in it.
 */
export interface Thinking {
  model: string;
  parts: JsonObject[];
  effort?: string;
}

export interface AssistantTurn {
  text: string;
  toolCalls: ToolCall[];
  thinking?: Thinking;
  /** Journal format 1 kept thinking as this plain text. */
  reasoning?: string;
}

export type ModelMessage =
  | { role: "system" | "user"; text: string }
  | ({ role: "assistant" } & AssistantTurn)
  | {
      role: "tool";
      callId: string;
      text: string;
      /** The user allowed its secrets to be sent. */ cleared?: true;
    };

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** The model must call the one tool on offer. */
  toolRequired?: boolean;
  /** The `$level` of the model id: how hard to think. An adapter may ignore it. */
  effort?: string;
}

export interface ModelReply extends AssistantTurn {
  /** Absent if the provider reported none. */
  usage?: RequestUsage;
  /** The provider said that the reply hit the output limit. */
  truncated?: boolean;
  /**
   * Present while the reply may yet prove to be another request's, as the editor's can. Until it resolves
   * to true, do nothing with the reply that cannot be taken back. It never rejects.
   */
  isGenuine?: Promise<boolean>;
}

export type ModelFaultKind =
  // Waited out, unseen by the script.
  | "throttled"
  | "overloaded"
  | "network"
  // These stop the run, resumably.
  | "quota"
  | "signIn"
  | "missingModel"
  // These concern one request.
  | "contextLimit"
  | "brokenToolJson"
  | "outputLimit"
  | "emptyReply"
  | "filtered"
  | "badRequest";

export class ModelFault extends Error {
  override name = "ModelFault";

  /** The provider took the request, so it is paid for although nothing usable came back. */
  billed = false;
  usage?: RequestUsage;
  /** As for a reply: the fault may be another request's. */
  isGenuine?: Promise<boolean>;

  constructor(
    readonly kind: ModelFaultKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  cached: number;
  output: number;
}

export interface ModelInfo {
  /** `provider/id`, or the bare id of the server that `OPENAI_BASE_URL` names. */
  id: string;
  name: string;
  /** Models that share a rate limit share this key. */
  provider: string;
  maxInputTokens: number;
  /** Absent if it is not known. */
  price?: Price;
}

export interface ModelPort extends ModelInfo {
  /**
   * Makes one request, with no retry. Calls `onActivity` whenever some of the reply arrives, with that piece.
   * Rejects with a `ModelFault`, or at once with the signal's reason, even if the provider ignores cancellation.
   */
  send(request: ModelRequest, signal: AbortSignal, onActivity: (piece?: string) => void): Promise<ModelReply>;
}

export interface ModelCatalog {
  list(): Promise<ModelInfo[]>;
  /** Rejects with a `missingModel` fault. */
  open(id: string): Promise<ModelPort>;
  /** Blots the providers' keys out of text that is about to be journalled. */
  conceal?: (text: string) => string;
}

/** Tools of other extensions and MCP servers. */
export interface ExternalTools {
  list(): ToolSpec[];
  invoke(name: string, input: JsonObject, signal: AbortSignal): Promise<string>;
}
