import { messageOf } from "../../base/errors";
import type { Persona } from "../../protocol/events";
import type { ToolCall, ToolSpec } from "../../protocol/model";
import { observationsOf, StorageFailure } from "../../workspace/failures";
import { Halt } from "../activeAsk";
import type { AgentDeps } from "../ports";
import { BROKEN_CALL, READ_ONLY } from "../conversation/prompts";
import { clip } from "../../models/tokens";
import { textFilter } from "../secretFilter";
import { inputOf } from "../toolInput";
import { SUBMIT, type ToolResultEntry } from "../conversation/turn";
import { escalate } from "./escalate";
import { externalTool } from "./external";
import { gitDiff, gitLog } from "./git";
import { listFiles, search, subagentsReadFile } from "./reading";
import { runCommand } from "./runCommand";
import type { ResultNotes, Tool, ToolContext } from "./tool";
import { isWrite, WRITING_TOOLS } from "./writing";

export type ToolResult = Omit<ToolResultEntry, "kind" | "callId">;
/** `notes` gathers what is to be recorded with the result. */
export type CallContext = Omit<ToolContext, "annotate"> & { notes: ResultNotes };

const READING: Tool[] = [subagentsReadFile, listFiles, search, gitDiff, gitLog];
const FOR_ALL: Tool[] = [...READING, runCommand, escalate];
const OUR_NAMES = [...[...FOR_ALL, ...WRITING_TOOLS].map(({ spec }) => spec.name), SUBMIT];
const MAX_TOOLS = 128;

export function onlyReads({ name }: Pick<ToolCall, "name">): boolean {
  return READING.some(({ spec }) => spec.name === name);
}

/** Hosts spell an MCP tool's name differently, and a persona may name a whole server, as `mcp__github`. */
function mayHave({ onlyTools, withoutTools }: Persona, tool: string): boolean {
  const plain = (name: string) => name.replace(/^mcp_+|_*\*$/g, "").replace(/[\W_]+/g, "_");
  function isNamed(name: string): boolean {
    if (!name.startsWith("mcp__") || OUR_NAMES.includes(tool)) return name === tool;
    const isServer = name.endsWith("*") || name.split("__").length === 2;
    return isServer
      ? `${plain(tool)}_`.startsWith(plain(name) && `${plain(name)}_`)
      : plain(tool) === plain(name);
  }
  return onlyTools?.some(isNamed) !== false && !withoutTools?.some(isNamed);
}

/** Every tool but `submit_result`, which belongs to the loop. */
export class Toolbox {
  /** What the model is offered. */
  readonly specs: ToolSpec[];
  /** How many of the first ones every subagent of the run has. */
  readonly sharedTools: number;
  readonly #tools: Tool[];

  constructor(
    { settings, externalTools: source }: Pick<AgentDeps, "settings" | "externalTools">,
    persona: Persona,
  ) {
    const { readOnly, externalTools: granted } = settings();
    const external =
      !source || granted.length === 0
        ? []
        : source
            .list()
            .filter(({ name }) => granted.includes(name) && mayHave(persona, name))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
            .slice(0, MAX_TOOLS - OUR_NAMES.length)
            .map((spec) => externalTool(source, spec, OUR_NAMES));
    // Tools open a request, so those that only some subagents have come last, where they spoil less of a cached prefix.
    const ofPersona = (tools: Tool[]) => tools.filter(({ spec }) => mayHave(persona, spec.name));
    const shared = [...ofPersona(FOR_ALL), ...external];
    this.#tools = readOnly || persona.readOnly ? shared : [...shared, ...ofPersona(WRITING_TOOLS)];
    this.sharedTools = shared.length;
    this.specs = this.#tools.map(({ spec }) => spec);
  }

  run(call: ToolCall, given: CallContext): Promise<ToolResult> {
    return outcomeOf(given, (context) => {
      const tool = this.#tools.find(({ spec }) => spec.name === call.name);
      if (!tool && isWrite(call) && !this.specs.some(isWrite)) throw new Error(READ_ONLY);
      if (!tool)
        throw new Error(
          `There is no tool ${call.name}. You have ${this.specs.map(({ name }) => name).join(", ")}.`,
        );
      const input = inputOf(call, "required" in tool.spec.inputSchema);
      if (!input) throw new Error(BROKEN_CALL);
      return tool.run(input, context);
    });
  }
}

/** What a tool's work gives the model, whether it succeeds or throws. */
export async function outcomeOf(
  { notes, ...given }: CallContext,
  work: (context: ToolContext) => Promise<string>,
): Promise<ToolResult> {
  const annotate = (more: ResultNotes) => void Object.assign(notes, more);
  const permit: ToolContext["permit"] = (need) => (annotate({ guarded: true }), given.permit(need));
  const { world, deps, saw, maxBytes } = given;
  // Filtered here as well as in the request, so that no secret is clipped in half, journalled or cached.
  const result = async (text: string, failed?: true): Promise<ToolResult> => {
    const safe = notes.cleared
      ? (deps.models.conceal?.(text) ?? text)
      : (await textFilter(world, deps.models))(text);
    return {
      text: clip(safe, maxBytes).trimEnd() || "(No output.)",
      failed,
      ...notes,
      saw: saw.length > 0 ? saw : undefined,
    };
  };
  try {
    return result(await work({ ...given, annotate, permit }));
  } catch (error) {
    if (error instanceof Halt) throw error;
    if (error instanceof StorageFailure) throw new Halt("interrupted", error.message);
    saw.push(...observationsOf(error));
    return result(messageOf(error), true);
  }
}
