// What an amended run in journal format 1 inherited, read as a history.
import { showsFailure } from "../../../agent/conversation/turn";
import type { JsonSchema } from "../../../base/schema";
import type { TranscriptEntry } from "../../../protocol/agentEvents";
import type { Outcome, Persona, StepInput } from "../../../protocol/events";
import { kindOf } from "../../../protocol/reuse";
import type { RunChange } from "../../../protocol/state/runState";
import type { Usage } from "../../../protocol/usage";
import type { Observation } from "../../../protocol/world";
import {
  emptyChain,
  extendChain,
  type Fact,
  factsOfStates,
  MARKS,
  type WholeState,
} from "../../../reuse/history/chain";
import { blankStep, contextOf, type EarlierStep, type History } from "../../../reuse/history/history";
import { hasFailed, outcomeDigest } from "../../../reuse/history/outcomes";
import type { Lookout } from "../../../reuse/history/succession";
import { Keys } from "../../../reuse/keys";
import { digestOf } from "../../../reuse/transcripts";
import { labelOf } from "../../../wording/reuse";
import { sortObservations } from "./workspaceStates";

type StoredStep = {
  stepId: string;
  /** `run` counts along the chain of amends, and `tick` within the run. */
  moments: { run: number; tick: number; saw?: Observation[]; changeId?: string }[];
  builtOn: string[];
  outcome?: Outcome;
  usage: Usage;
  unreached?: boolean;
} & (
  | { kind: "call"; input: StepInput }
  | ({
      kind: "ask";
      permissions: string;
      instructions: string;
      schema?: JsonSchema;
      transcript: TranscriptEntry[];
    } & Partial<Record<"name" | "system" | "limits" | "after" | "projectInstructions", string>>)
);

const RUN_SPAN = 1e9;

export async function historyOfFormatOne(
  [first, ...rest]: unknown[],
  changes: RunChange[],
  { compare }: Lookout,
) {
  const { scriptPaths, runIds } = first as Pick<History, "scriptPaths" | "runIds">;
  const history: History = { steps: [], chain: emptyChain(), commands: [], scriptPaths, runIds };
  const transcripts = new Map<EarlierStep, TranscriptEntry[]>();
  const [facts, states, keys] = [[] as Fact[], [] as WholeState[], new Keys()];
  const changesById = new Map(changes.map((change) => [change.changeId, change]));
  const formerIds = new Map<string, string>();
  /** By its latest ask, a stand-in for each subagent's id. */
  const actors = new Map<string | undefined, string>();
  const ranks = new Map<EarlierStep, number>();

  for (const stored of rest as StoredStep[]) {
    const { stepId, moments, outcome, usage } = stored;
    const step = { ...blankStep("ask"), changeIds: [...stored.builtOn], ended: !!outcome, outcome, usage };
    for (const { run, tick, saw = [], changeId } of moments) {
      const at = run * RUN_SPAN + tick;
      const { saw: observations, statuses } = sortObservations(saw);
      const change = changesById.get(changeId ?? "");
      // A write's moment also has what it saw just before.
      const span = { from: at - 1e-4, at: at - 1e-4 };
      for (const seen of observations) {
        step.saw.push({ ...span, seen });
        if (seen.kind === "file") facts.push({ ...seen, ...span, kind: "seen" });
      }
      if (statuses.length > 0) {
        step.saw.push({ ...span, seen: { kind: "command", remotes: true } });
        states.push({ ...span, state: statuses[0] });
      }
      const write = change ?? (statuses.length > 0 && { path: MARKS.unseen, before: null, after: null });
      if (write) {
        facts.push({
          kind: "written",
          path: write.path,
          hash: write.after,
          at,
          write: { at, landed: at, before: write.before, changeId },
        });
        step.wrote.push(at);
      }
      if (change) step.changeIds.push(change.changeId);
      else if (changeId) step.unfit = { kind: "workspaceUnknown" };
    }
    if (stored.unreached) step.unreachedSince = ((moments.at(-1)?.run ?? 0) + 1) * RUN_SPAN;
    if (stored.kind === "ask") {
      const { name, system, limits = "{}", after, transcript } = stored;
      const actorId = actors.get(after) ?? stepId;
      const persona = { system, ...(JSON.parse(limits) as Persona) };
      const { key, parts } = keys.ofAsk({ actorId, name, persona }, stored, stored.schema);
      const [readOnly = false, allowedCommands = ["mixed"], externalTools = ["mixed"]] =
        stored.permissions === "mixed"
          ? []
          : (JSON.parse(stored.permissions) as [boolean, string[], string[]]);
      const context = contextOf({ readOnly, allowedCommands, externalTools }, stored.projectInstructions);
      Object.assign(step, {
        key,
        label: name ?? "",
        digest: digestOf(transcript),
        // Nothing here says whether it needed a permission.
        ask: { ...parts, context, guarded: true },
      });
      keys.endAsk(actorId, step.digest!);
      transcripts.set(step, transcript);
      // Another ask went on from the same one, so this one's conversation is not the one in its key.
      if (after !== undefined && !actors.delete(after)) step.unfit = { kind: "followsRerun" };
      actors.set(stepId, actorId);
    } else {
      const { input } = stored;
      Object.assign(step, {
        key: keys.of(input),
        kind: kindOf(input),
        label: labelOf(input),
        digest: outcome && outcomeDigest(outcome),
      });
      if (input.kind === "world" && step.kind === "command")
        history.commands.push({ key: step.key, program: input.call.args[0] as string, line: step.label });
      if (!outcome || (stored.unreached && step.kind === "answer")) step.unfit = { kind: "cutOff" };
    }
    if (outcome?.ok === false && step.kind !== "read") step.unfit = { kind: "failed" };
    const failed =
      stored.kind === "ask"
        ? stored.transcript.some(showsFailure)
        : step.kind === "command" && outcome && hasFailed(outcome);
    if (failed) step.failedAt = step.saw.findLast(({ seen }) => seen.kind === "command")?.at;
    formerIds.set(stepId, step.key);
    ranks.set(step, (stored.unreached ? RUN_SPAN : 0) + (moments.at(-1)?.tick ?? 0));
  }

  history.steps = [...ranks.keys()].sort((a, b) => ranks.get(a)! - ranks.get(b)!);
  states.sort((a, b) => a.at - b.at);
  extendChain(history.chain, facts.concat(await factsOfStates(states, [], compare)));
  history.chain.now = runIds.length * RUN_SPAN;
  history.chain.last = states.at(-1);
  return { history, transcripts, formerIds };
}
