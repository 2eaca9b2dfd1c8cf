// The tools of MCP servers, for subagents.
import type { ContentBlock } from "@modelcontextprotocol/client";
import { version } from "../../../package.json";
import { messageOf } from "../../base/errors";
import type { JsonObject } from "../../base/json";
import { Refusal } from "../../protocol/errors";
import { type ExternalTools, isForSubagents, mcpToolName, type ToolSpec } from "../../protocol/model";
import {
  Client,
  SSEClientTransport,
  StdioClientTransport,
  StreamableHTTPClientTransport,
} from "./clientLibrary";
import type { NamedServer, ServerConfig } from "./config";

export { readServers } from "./config";

const SILENT_CALL_MS = 10 * 60_000;
const KEPT_STDERR = 1000;

export interface McpServers extends ExternalTools {
  /** The list of tools outlasts this. */
  close(): Promise<void>;
}

/** `env` goes to each server that is a program. */
export async function connectServers(named: NamedServer[], env: Record<string, string>): Promise<McpServers> {
  const servers = named.map(([name, config]) => ({
    name,
    config: { ...config, env: { ...config.env, ...env } },
    client: new Client({ name: "dwf", version }),
  }));
  const close = async () => void (await Promise.allSettled(servers.map(({ client }) => client.close())));
  const tools = new Map<string, { spec: ToolSpec; client: Client; name: string }>();
  try {
    await Promise.all(
      servers.map(async ({ name: server, config, client }) => {
        for (const { name, description = "", inputSchema } of await toolsOf(server, config, client)) {
          const spec = {
            name: mcpToolName(server, name),
            description,
            inputSchema: inputSchema as JsonObject,
          };
          if (isForSubagents(name)) tools.set(spec.name, { spec, client, name });
        }
      }),
    );
  } catch (error) {
    await close();
    throw error;
  }
  return {
    list: () => [...tools.values()].map(({ spec }) => spec),
    async invoke(shownName, input, signal) {
      const { client, name } = tools.get(shownName)!;
      const options = { signal, timeout: SILENT_CALL_MS, resetTimeoutOnProgress: true, onprogress: () => {} };
      const { content, structuredContent, isError } = await client.callTool(
        { name, arguments: input },
        options,
      );
      const text = content.map(textOf).join("\n") || JSON.stringify(structuredContent ?? "");
      if (isError) throw new Error(text);
      return text;
    },
    close,
  };
}

async function toolsOf(
  name: string,
  { type, command, args, env, cwd, url, headers }: ServerConfig,
  client: Client,
) {
  let said = "";
  try {
    if (command) {
      // It gets the few variables that any program needs and those of the file, so no provider's key.
      const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
      transport.stderr!.on("data", (chunk: Buffer) => (said = (said + chunk.toString()).slice(-KEPT_STDERR)));
      await client.connect(transport);
    } else {
      const Transport = type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
      await client.connect(new Transport(new URL(url!), { requestInit: { headers } }));
    }
    return client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [];
  } catch (error) {
    throw new Refusal(`The MCP server "${name}" did not start: ${messageOf(error)}\n${said}`.trim());
  }
}

function textOf(part: ContentBlock): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource_link") return part.uri;
  if (part.type === "resource" && "text" in part.resource) return part.resource.text;
  return `[${part.type} content, which cannot be shown]`;
}
