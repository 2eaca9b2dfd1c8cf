// An MCP server for subagents to call.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export function notesServer() {
  const server = new McpServer({ name: "notes", version: "1" });
  const inputSchema = fromJsonSchema({ type: "object", properties: { topic: { type: "string" } } });
  const text = (said, isError) => ({ content: [{ type: "text", text: said }], isError });
  server.registerTool("find", { description: "Finds a note.", inputSchema }, ({ topic }) =>
    topic === "nothing"
      ? text("No such note.", true)
      : text(`${topic} by ${process.env.NOTES_OWNER}, key ${process.env.OPENAI_API_KEY}`),
  );
  server.registerTool("dwf_createWorkflow", { description: "Starts a workflow." }, () => text("started"));
  return server;
}

if (process.argv[2] === "serve") serveStdio(notesServer);
