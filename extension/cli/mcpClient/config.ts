// The file that `--mcp-config` names, in the form that Claude Code, Cursor and VS Code all write.
import { readSource } from "../../app/scripts/sourceFile";
import { messageOf } from "../../base/errors";
import { isJsonObject, type Json } from "../../base/json";
import type { JsonSchema } from "../../base/schema";
import { conform, describeViolations } from "../../base/validate";
import { Refusal } from "../../protocol/errors";
import { parse, printParseErrorCode } from "./clientLibrary";

export interface ServerConfig {
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  disabled?: boolean;
}

export type NamedServer = [name: string, config: ServerConfig];

const TEXT: JsonSchema = { type: "string" };
const TEXTS: JsonSchema = { type: "object", additionalProperties: TEXT };
const SERVER: JsonSchema = {
  type: "object",
  properties: {
    ...{ type: TEXT, command: TEXT, args: { type: "array", items: TEXT }, env: TEXTS, cwd: TEXT },
    ...{ url: TEXT, headers: TEXTS, disabled: { type: "boolean" } },
  },
};

export function readServers(file: string): NamedServer[] {
  const fault = (cause: string) => new Refusal(`Cannot use ${file}: ${cause}`);
  const source = readSource(file);
  const errors: Parameters<typeof parse>[1] = [];
  const config = parse(source, errors, { allowTrailingComma: true }) as Json;
  if (errors[0]) {
    const line = source.slice(0, errors[0].offset).split("\n").length;
    throw fault(`it is not JSON (${printParseErrorCode(errors[0].error)} on line ${line}).`);
  }
  const servers = isJsonObject(config) && (config.mcpServers ?? config.servers);
  if (!isJsonObject(servers)) throw fault('it has no "mcpServers".');
  return Object.entries(servers).flatMap(([name, written]) => {
    const { value, violations } = conform(SERVER, written);
    if (violations.length > 0) throw fault(`in "${name}":\n${describeViolations(violations)}`);
    const server = value as ServerConfig;
    if (server.disabled) return [];
    if (!server.command && !server.url) throw fault(`"${name}" needs a "command" or a "url".`);
    try {
      return [[name, withVariables(server)]];
    } catch (error) {
      throw fault(`in "${name}", ${messageOf(error)}`);
    }
  });
}

/** `${NAME}`, `${NAME:-default}`, `${env:NAME}` and `${workspaceFolder}`. */
function withVariables(server: ServerConfig): ServerConfig {
  const expand = (text: string) =>
    text.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (written, name: string, fallback?: string) => {
      const given = name === "workspaceFolder" ? process.cwd() : process.env[name];
      // As in a shell, the default also stands in for an empty value.
      const value = given || (fallback ?? given);
      if (value === undefined) throw new Error(`${written} is not set.`);
      return value;
    });
  return JSON.parse(JSON.stringify(server), (_, value: Json) =>
    typeof value === "string" ? expand(value) : value,
  ) as ServerConfig;
}
