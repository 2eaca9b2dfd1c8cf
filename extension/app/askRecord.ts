// One ask of a run, whole: what it was told, what it did and what it answered.
import type { TranscriptEntry } from "../protocol/agentEvents";
import { Refusal } from "../protocol/errors";
import type { RunState, StepState } from "../protocol/state/runState";
import type { Runs } from "../runs/api";
import { stepTitle } from "../wording/runs";
import { firstOf } from "../wording/text";

export interface AskRecord {
  step: StepState;
  title: string;
  transcript: TranscriptEntry[];
}

export function asksOf({ steps, stepIds }: RunState): StepState[] {
  return stepIds.map((id) => steps[id]!).filter(({ input }) => input.kind === "ask");
}

/** By its id, by its site if that asked once, or by its subagent's name if that was asked once. */
function findAsk(state: RunState, given: string): StepState {
  const asks = asksOf(state);
  const isNamed = ({ nodeId, input }: StepState) =>
    nodeId.startsWith(`${given}@`) ||
    (input.kind === "ask" && state.subagents[input.actorId]?.name === given);
  const exact = asks.find(({ nodeId }) => nodeId === given);
  const matches = exact ? [exact] : asks.filter(isNamed);
  if (matches.length === 1) return matches[0]!;
  const listed = (steps: StepState[]) =>
    firstOf(
      steps.map((step) => `${step.nodeId} ${stepTitle(step, state)}`),
      20,
    ).join("\n  ");
  if (matches.length > 1)
    throw new Refusal(`"${given}" fits several asks. Give one id:\n  ${listed(matches)}`);
  throw new Refusal(
    asks.length > 0 ? `This run has no ask "${given}". It has:\n  ${listed(asks)}` : "This run made no asks.",
  );
}

export async function askRecord(runs: Runs, runId: string, given: string): Promise<AskRecord> {
  const { state, events } = await runs.load(runId);
  const step = findAsk(state, given);
  const transcript: TranscriptEntry[] = [];
  for (const event of events) {
    if (!("nodeId" in event) || event.nodeId !== step.nodeId) continue;
    if (event.type === "node-progress") transcript.push(event.entry);
    else if (event.type === "node-reused" && event.transcript)
      transcript.push(...(await runs.reusedTranscript(runId, event.transcript)));
  }
  return { step, title: stepTitle(step, state), transcript };
}

/** Each part of a transcript under a heading that says who wrote it. */
export function transcriptParts(transcript: TranscriptEntry[]): [heading: string, text: string][] {
  // Some providers reuse call ids, so a result belongs to the latest call that has its id.
  const toolNames = new Map<string, string>();
  const partsOf = (entry: TranscriptEntry): [string, string][] => {
    switch (entry.kind) {
      case "instructions":
        return [["Task", entry.text]];
      case "reply":
        for (const { id, name } of entry.toolCalls) toolNames.set(id, name);
        return [
          ["Subagent", entry.text.trim()],
          ...entry.toolCalls.map(({ name, json }): [string, string] => [`Calls ${name}`, json || "{}"]),
        ];
      case "toolResult":
        return [
          [`${toolNames.get(entry.callId) ?? "The tool"} ${entry.failed ? "failed" : "gives"}`, entry.text],
        ];
      case "attachment":
        return [[`Attached ${entry.path}`, entry.text]];
      case "folderInstructions":
        return [[`Instructions in ${entry.paths.join(", ")}`, entry.text]];
      case "notice":
        return [["Notice", entry.text]];
      case "compaction":
        return [["Summary of the conversation so far", entry.text]];
      case "toolStarted":
        return [];
    }
  };
  return transcript.flatMap(partsOf).filter(([, text]) => text !== "");
}
