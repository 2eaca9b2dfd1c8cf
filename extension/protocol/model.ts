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

/** An image that a subagent read. Its bytes are the blob `hash`. */
export interface ImageFile {
  path: string;
  hash: string;
  mimeType: string;
}

export interface MessageImage extends ImageFile {
  /** Adapters send only the images that have it. */
  base64?: string;
}

interface Material {
  text: string;
  images?: MessageImage[];
  /** It holds a secret that the user allowed to be sent, and the rest of it has been filtered. */
  cleared?: true;
}

export type ModelMessage =
  /** These come first, the most widely shared one before the others. A provider may cache up to the end of each. */
  | { role: "system"; text: string }
  | ({ role: "user" } & Material)
  | ({ role: "assistant" } & AssistantTurn)
  | ({ role: "tool"; callId: string } & Material);

export function imagesOf(message: ModelMessage): MessageImage[] {
  return ("images" in message && message.images) || [];
}

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** How many of the first tools every subagent of the run has. */
  sharedTools?: number;
  /** No later request is likely to build on this one, so storing all of it is not worth a surcharge. */
  isOneOff?: boolean;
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
  /** The end of the message, which says how a run can go on. */
  advice?: string;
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
  seesImages?: boolean;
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
  /** Makes no request, and needs no key. Undefined if it is not known. */
  priceOf?(id: string): Promise<Price | undefined>;
  /** Blots the providers' keys out of text that is about to be journalled. */
  conceal?: (text: string) => string;
}

/** Our own tools are not: a subagent must not start or steer workflows. */
export const isForSubagents = (toolName: string) => !/^(mcp_.*_)?dwf_/.test(toolName);

/** For the servers of `--mcp-config`. The editor names those of its own with single underscores. */
export const mcpToolName = (server: string, tool: string) => `mcp__${server}__${tool}`;
export const mcpServerOf = (toolName: string) => /^mcp__(.+?)__/.exec(toolName)?.[1];

/** Tools of other extensions and MCP servers. */
export interface ExternalTools {
  list(): ToolSpec[];
  invoke(name: string, input: JsonObject, signal: AbortSignal): Promise<string>;
}
