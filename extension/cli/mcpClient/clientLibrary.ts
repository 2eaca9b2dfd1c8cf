// A bundle of its own, which only `--mcp-config` loads.
export { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
export { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
export { parse, printParseErrorCode } from "jsonc-parser";
