// The agents' tools, served over MCP on stdin and stdout.
import { randomUUID } from "node:crypto";
import type { CallToolRequest, ClientCapabilities, ServerContext, Tool } from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import { callTool, inputSchemaOf, TOOLS } from "../app/tools/registry";
import { messageOf } from "../base/errors";
import { PausingCall } from "./pausingCall";
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  Server,
  serveStdio,
} from "./serverLibrary";
import { type HostSetup, toolHostFor } from "./toolHost";

const INSTRUCTIONS =
  "Runs workflows: TypeScript scripts that put many subagents to work on this folder, in the background. Read dwf_readAuthoringGuide before you write one.";
/** A resume holds its run's lock while it asks, so a question cannot stay open for ever. */
const ANSWER_WITHIN_MS = 10 * 60_000;
/** Many clients give up on a request that has been silent for a minute. */
const PROGRESS_EVERY_MS = 15_000;
const FORM = "approval";

const listed = TOOLS.map((tool): Tool => ({
  name: tool.name,
  description: tool.description,
  inputSchema: inputSchemaOf(tool) as Tool["inputSchema"],
  annotations: { readOnlyHint: tool.onlyReads === true },
}));

const reply = (text: string, isError = false) => ({ content: [{ type: "text" as const, text }], isError });

/** Resolves once the client has gone. */
export async function serve(setup: HostSetup): Promise<void> {
  const waiting = new Map<string, PausingCall>();

  function begin(
    { name, arguments: input }: CallToolRequest["params"],
    client: ClientCapabilities | undefined,
  ) {
    const { elicitation } = client ?? {};
    const showsForms = elicitation && (elicitation.form ?? !elicitation.url);
    return new PausingCall((askUser, signal) =>
      callTool(toolHostFor(setup, showsForms ? askUser : undefined), name, input, signal),
    );
  }

  /** An answer counts once, and only for the call that asked. */
  function goOn(id: string, { mcpReq }: ServerContext): PausingCall | undefined {
    const call = waiting.get(id);
    waiting.delete(id);
    const response = inputResponse(mcpReq.inputResponses, FORM);
    call?.answer(
      response.kind === "elicit" && response.action === "accept" ? (response.content ?? {}) : undefined,
    );
    return call;
  }

  async function handle(call: PausingCall, { mcpReq }: ServerContext) {
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const ticker = setInterval(() => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress };
      mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    }, PROGRESS_EVERY_MS);
    try {
      const stop = await call.nextStop(mcpReq.signal);
      if ("text" in stop) return reply(stop.text);
      const id = randomUUID();
      waiting.set(id, call);
      const giveUp = () => waiting.delete(id) && call.cancel();
      setTimeout(giveUp, ANSWER_WITHIN_MS).unref();
      return inputRequired({ inputRequests: { [FORM]: inputRequired.elicit(stop.form) }, requestState: id });
    } catch (error) {
      return reply(messageOf(error), true);
    } finally {
      clearInterval(ticker);
    }
  }

  const gone = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  serveStdio(() => {
    // The plain server, since the registry checks a tool's input itself, and more kindly than a schema would.
    const server = new Server(
      { name: "dwf", version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", () => ({ tools: listed }));
    server.setRequestHandler("tools/call", ({ params }, context) => {
      const { envelope } = context.mcpReq;
      const id = context.mcpReq.requestState<string>();
      const client = (envelope as Record<string, ClientCapabilities>)?.[CLIENT_CAPABILITIES_META_KEY];
      const call = id ? goOn(id, context) : begin(params, client ?? server.getClientCapabilities());
      return call
        ? handle(call, context)
        : reply("That question is no longer open, so nothing was done. Call again.", true);
    });
    return server;
  });
  await gone;
  for (const call of waiting.values()) call.cancel();
}
