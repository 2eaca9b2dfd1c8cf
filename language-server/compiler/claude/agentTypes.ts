// Reads the Markdown files that `agentType` names. One can take tools away from a subagent, and never grant any.
import { t } from "@vscode/l10n";
import { parse } from "yaml";
import { isJsonObject, type Json, type JsonObject } from "../../../extension/base/json";
import { BUILT_IN_AGENT_TYPES } from "../../../extension/protocol/builtInAgentTypes";
import type { LibraryFile } from "../../../extension/protocol/library";
import type { AgentType } from "../../../extension/protocol/wire";

export interface DefinedType {
  type: AgentType;
  /** The tools and settings in its file that we have nothing for. */
  ignored: string[];
  /** Why its file cannot be used. */
  problem?: string;
}

const GIT_READS = ["git_diff", "git_log"];
const TOOLS = new Map([
  ["Read", ["read_file"]],
  ["NotebookRead", ["read_file"]],
  ["Grep", ["search"]],
  ["Glob", ["list_files"]],
  ["LS", ["list_files"]],
  ["Edit", ["edit_file"]],
  ["MultiEdit", ["edit_file"]],
  ["Write", ["write_file"]],
  ["Bash", ["run_command", ...GIT_READS]],
]);
/** Claude Code does these through its shell, and here they are writes as well. */
const FILE_MOVES = { tools: ["move_file", "delete_file"], need: ["run_command", "write_file"] };
const CHANGING = ["edit_file", "write_file", "run_command"];
const KNOWN_KEYS = [
  ...["name", "description", "color", "tools", "disallowedTools"],
  ...["model", "effort", "maxTurns", "isolation"],
];

/** By name. A file hides a built-in type, and any later file, of the same name. */
export function agentTypesIn(files: LibraryFile[]): Map<string, DefinedType> {
  const builtIn = BUILT_IN_AGENT_TYPES.map(([name, type]): [string, DefinedType] => [
    name,
    { type, ignored: [] },
  ]);
  return new Map([...builtIn, ...files.map(readDefinition).reverse()]);
}

function readDefinition({ name, path, source }: LibraryFile): [string, DefinedType] {
  const text = source.replace(/\r\n?/g, "\n").trimStart();
  const [head = "", yaml = ""] = /^---[^\S\n]*\n([^]*?)^---[^\S\n]*$/m.exec(text) ?? [];
  if (!text.startsWith("---") || !head) {
    const problem = t("{0} does not start with its settings between two lines of ---.", path);
    return [name, { type: {}, ignored: [], problem }];
  }
  const fields = fieldsOf(yaml);
  const word = (key: string) => (typeof fields[key] === "string" && fields[key].trim()) || undefined;
  const { maxTurns } = fields;
  // The one mode that takes away. The others would grant what the run does not.
  const onlyPlans = word("permissionMode") === "plan";
  const ignored = Object.keys(fields).filter(
    (key) => !KNOWN_KEYS.includes(key) && !(onlyPlans && key === "permissionMode"),
  );
  const type: AgentType = {
    system: text.slice(head.length).trim() || undefined,
    model: word("model"),
    effort: word("effort"),
    isolation: word("isolation"),
    maxRounds: Number.isInteger(maxTurns) && Number(maxTurns) > 0 ? Number(maxTurns) : undefined,
    ...limitsOf(namesIn(fields.tools), namesIn(fields.disallowedTools), ignored),
    ...(onlyPlans && { readOnly: true }),
  };
  return [word("name") ?? name, { type, ignored }];
}

/** Descriptions often hold ": ", which YAML refuses. Each key is then read by itself, and may be plain text. */
function fieldsOf(yaml: string): JsonObject {
  const indent = /^( *)[^\s#]/m.exec(yaml)?.[1] ?? "";
  const byKey = () =>
    yaml
      .replace(new RegExp(`^${indent}`, "gm"), "")
      .split(/^(?=["']?[\w-]+["']? *:)/m)
      .flatMap((part) => {
        const [, key, rest = ""] = /^["']?([\w-]+)["']? *:([^]*)/.exec(part) ?? [];
        return key ? Object.entries(mapIn(part) ?? { [key]: rest.replace(/\s#.*/g, "").trim() }) : [];
      });
  return mapIn(yaml) ?? Object.fromEntries(byKey());
}

function mapIn(yaml: string): JsonObject | undefined {
  try {
    const value = parse(yaml, { logLevel: "error" }) as Json;
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** From `Read, Grep, Bash(git diff:*)`, a list, or a map of names to true and false. */
function namesIn(given: Json | undefined): string[] | undefined {
  if (given === undefined || given === null) return undefined;
  const listed = isJsonObject(given) ? Object.keys(given).filter((name) => given[name]) : given;
  const text = typeof listed === "string" ? listed : JSON.stringify(listed);
  return text.replaceAll("(*)", "").match(/[\w*][\w*.-]*(?:\([^)]*\))?/g) ?? [];
}

/** A pattern that we cannot enforce, as in `Bash(npm test:*)`, allows less and forbids more. */
function limitsOf(allowed: string[] | undefined, denied: string[] | undefined, ignored: string[]): AgentType {
  if (denied?.includes("*")) return { onlyTools: [], readOnly: true };
  const isOutside = (name: string) => name.startsWith("mcp__");
  const tools = (allowed?.includes("*") ? undefined : allowed)?.flatMap((name) => {
    if (isOutside(name)) return [name];
    const gitRead = /^Bash\(git (diff|log)\b/.exec(name)?.[1];
    if (gitRead) return [`git_${gitRead}`];
    if (!TOOLS.has(name)) ignored.push(name);
    return TOOLS.get(name) ?? (/^Bash\(git[: ]\*\)$/.test(name) ? GIT_READS : []);
  });
  if (FILE_MOVES.need.every((tool) => tools?.includes(tool))) tools!.push(...FILE_MOVES.tools);
  const without = denied?.flatMap((name) => {
    if (isOutside(name)) return [name];
    const tool = name.split("(")[0]!;
    if (tool !== name && TOOLS.has(tool) && !ignored.includes(tool)) ignored.push(tool);
    return TOOLS.get(tool) ?? [];
  });
  if (FILE_MOVES.need.some((tool) => without?.includes(tool))) without!.push(...FILE_MOVES.tools);
  const canChange = CHANGING.some((tool) => tools?.includes(tool) !== false && !without?.includes(tool));
  return {
    onlyTools: tools && [...new Set(tools)],
    withoutTools: without,
    ...(!canChange && { readOnly: true }),
  };
}
