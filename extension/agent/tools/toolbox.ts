import type { TranscriptEntry } from "../../protocol/agentEvents";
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
import { SUBMIT } from "../conversation/turn";
import { escalate } from "./escalate";
import { externalTool } from "./external";
import { listFiles, readFile, search } from "./reading";
import { runCommand } from "./runCommand";
import type { ResultNotes, Tool, ToolContext } from "./tool";
import { isWrite, WRITING_TOOLS } from "./writing";

export type ToolResult = Omit<Extract<TranscriptEntry, { kind: "toolResult" }>, "kind" | "callId">;

const READING: Tool[] = [readFile, listFiles, search];
const OURS: Tool[] = [...READING, ...WRITING_TOOLS, runCommand, escalate];
const OUR_NAMES = [...OURS.map(({ spec }) => spec.name), SUBMIT];
const MAX_TOOLS = 128;

export function onlyReads({ name }: Pick<ToolCall, "name">): boolean {
  return READING.some(({ spec }) => spec.name === name);
}

/** Every tool but `submit_result`, which belongs to the loop. */
export class Toolbox {
  /** What the model is offered. */
  readonly specs: ToolSpec[];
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
            .filter(({ name }) => granted.includes(name))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
            .slice(0, MAX_TOOLS - OUR_NAMES.length)
            .map((spec) => externalTool(source, spec, OUR_NAMES));
    const ours = readOnly || persona.readOnly ? OURS.filter((tool) => !WRITING_TOOLS.includes(tool)) : OURS;
    this.#tools = [...ours, ...external];
    this.specs = this.#tools.map(({ spec }) => spec);
  }

  async run(call: ToolCall, given: Omit<ToolContext, "annotate">): Promise<ToolResult> {
    const notes: ResultNotes = {};
    const annotate = (more: ResultNotes) => void Object.assign(notes, more);
    const permit: ToolContext["permit"] = (need) => (annotate({ guarded: true }), given.permit(need));
    const context = { ...given, annotate, permit };
    // Filtered here as well as in the request, so that no secret is clipped in half, journalled or cached.
    const result = async (text: string, failed?: true): Promise<ToolResult> => {
      const { world, models } = context.deps;
      const safe = notes.cleared ? (models.conceal?.(text) ?? text) : (await textFilter(world, models))(text);
      return {
        text: clip(safe, context.maxBytes).trimEnd() || "(No output.)",
        failed,
        ...notes,
        saw: context.saw.length > 0 ? context.saw : undefined,
      };
    };
    const tool = this.#tools.find(({ spec }) => spec.name === call.name);
    if (!tool) {
      if (isWrite(call)) return result(READ_ONLY, true);
      return result(
        `There is no tool ${call.name}. You have ${this.specs.map(({ name }) => name).join(", ")}.`,
        true,
      );
    }
    const input = inputOf(call, "required" in tool.spec.inputSchema);
    if (!input) return result(BROKEN_CALL, true);
    try {
      return result(await tool.run(input, context));
    } catch (error) {
      if (error instanceof Halt) throw error;
      if (error instanceof StorageFailure) throw new Halt("interrupted", error.message);
      context.saw.push(...observationsOf(error));
      return result(messageOf(error), true);
    }
  }
}
