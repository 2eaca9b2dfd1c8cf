import type { JsonObject } from "../base/json";

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as JSON text, which may be broken. */
  json: string;
  /** What the provider attached to the call and wants back with it, such as a thought signature. */
  attachment?: JsonObject;
}

export type ModelMessage =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls: ToolCall[]; reasoning?: string }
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

export interface ModelReply {
  text: string;
  toolCalls: ToolCall[];
  /** The thinking behind tool calls, which some providers want back. */
  reasoning?: string;
  /** Absent if the provider reported none. */
  usage?: { inputTokens: number; outputTokens: number };
  /** The provider said that the reply hit the output limit. */
  truncated?: boolean;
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

  constructor(
    readonly kind: ModelFaultKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export interface ModelInfo {
  /** `vendor/id` in the editor; the server's own id in the terminal. */
  id: string;
  name: string;
  /** Models that share a rate limit share this key. */
  provider: string;
  maxInputTokens: number;
}

export interface ModelPort extends ModelInfo {
  /**
   * Makes one request, with no retry. Calls `onActivity` whenever anything arrives. Rejects with a
   * `ModelFault`, or at once with the signal's reason, even if the provider ignores cancellation.
   */
  send(request: ModelRequest, signal: AbortSignal, onActivity: () => void): Promise<ModelReply>;
}

export interface ModelCatalog {
  list(): Promise<ModelInfo[]>;
  /** Rejects with a `missingModel` fault. */
  open(id: string): Promise<ModelPort>;
  /** Blots the provider's key out of text that is about to be journalled. */
  conceal?(text: string): string;
}

/** Tools of other extensions and MCP servers. */
export interface ExternalTools {
  list(): ToolSpec[];
  invoke(name: string, input: JsonObject, signal: AbortSignal): Promise<string>;
}
