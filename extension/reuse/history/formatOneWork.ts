// What an amended run in journal format 1 inherited, read as a history.
import type { JsonSchema } from "../../base/schema";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { Outcome, Persona, StepInput } from "../../protocol/events";
import type { RunChange } from "../../protocol/state/runState";
import type { Usage } from "../../protocol/usage";
import type { Observation } from "../../protocol/world";
import type { World } from "../../workspace/world";
import { askParts, Keys } from "../keys";
import { kindOf, labelOf } from "../stepNames";
import { digestOf } from "../transcripts";
import { emptyChain, extendChain, type Fact, MARKS } from "./chain";
import { sortObservations } from "./formatOne";
import {
  contextOf,
  type EarlierStep,
  hasFailed,
  type History,
  outcomeDigest,
  placeOf,
  showsFailure,
} from "./history";
import { factsOfStates, type WholeState } from "./states";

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

export async function historyOfFormatOne([first, ...rest]: unknown[], changes: RunChange[], world: World) {
  const { scriptPaths, runIds } = first as Pick<History, "scriptPaths" | "runIds">;
  const history: History = { steps: [], chain: emptyChain(), commands: [], scriptPaths, runIds };
  const transcripts = new Map<EarlierStep, TranscriptEntry[]>();
  const [facts, states, keys] = [[] as Fact[], [] as WholeState[], new Keys()];
  const changesById = new Map(changes.map((change) => [change.changeId, change]));
  const asks = new Map<string | undefined, { key: string; digest: string; turn: number }>();
  const ranks = new Map<EarlierStep, number>();

  for (const stored of rest as StoredStep[]) {
    const { stepId, moments, outcome, usage } = stored;
    const step: EarlierStep = {
      key: "",
      formerId: stepId,
      kind: "ask",
      label: "",
      saw: [],
      wrote: [],
      changeIds: [...stored.builtOn],
      ended: !!outcome,
      outcome,
      usage,
    };
    for (const { run, tick, saw = [], changeId } of moments) {
      const at = run * RUN_SPAN + tick;
      const {
        observations,
        states: [state],
      } = sortObservations(saw);
      const change = changesById.get(changeId ?? "");
      // A write's moment also has what it saw just before.
      const span = { from: at - 1e-4, at: at - 1e-4 };
      for (const seen of observations) {
        step.saw.push({ ...span, seen });
        if (seen.kind === "file") facts.push({ ...seen, ...span, kind: "seen" });
      }
      if (state) {
        step.saw.push({ ...span, seen: { kind: "command", remotes: true } });
        states.push({ ...span, state });
      }
      const write = change ?? (state && { path: MARKS.unseen, before: null, after: null });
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
      const parts = askParts(
        { name, persona: { system, ...(JSON.parse(limits) as Persona) } },
        stored.instructions,
        stored.schema,
      );
      const [readOnly = false, allowedCommands = ["mixed"], externalTools = ["mixed"]] =
        stored.permissions === "mixed"
          ? []
          : (JSON.parse(stored.permissions) as [boolean, string[], string[]]);
      const context = contextOf({ readOnly, allowedCommands, externalTools }, stored.projectInstructions);
      const previous = asks.get(after);
      const turn = previous?.turn ?? 0;
      Object.assign(step, {
        key: keys.ofAsk(parts, previous),
        label: name ?? "",
        digest: digestOf(transcript),
      });
      step.ask = { ...parts, place: placeOf(name, stepId, turn), context };
      asks.set(stepId, { key: step.key, digest: step.digest!, turn: turn + 1 });
      transcripts.set(step, transcript);
      if (after !== undefined && !previous) step.unfit = { kind: "followsRerun" };
    } else {
      const { input } = stored;
      Object.assign(step, {
        key: keys.of(input),
        kind: kindOf(input),
        label: labelOf(input),
        digest: outcome && outcomeDigest(outcome),
      });
      if (input.kind === "world" && step.kind === "command")
        history.commands.push({
          key: step.key,
          program: JSON.stringify(input.call.args[0]),
          line: step.label,
          written: "",
        });
      if (!outcome || (stored.unreached && step.kind === "answer")) step.unfit = { kind: "cutOff" };
    }
    if (outcome?.ok === false && step.kind !== "read") step.unfit = { kind: "failed" };
    const failed =
      stored.kind === "ask"
        ? stored.transcript.some(showsFailure)
        : step.kind === "command" && outcome && hasFailed(outcome);
    if (failed) step.failedAt = step.saw.findLast(({ seen }) => seen.kind === "command")?.at;
    ranks.set(step, (stored.unreached ? RUN_SPAN : 0) + (moments.at(-1)?.tick ?? 0));
  }

  history.steps = [...ranks.keys()].sort((a, b) => ranks.get(a)! - ranks.get(b)!);
  states.sort((a, b) => a.at - b.at);
  extendChain(history.chain, facts.concat(await factsOfStates(world, states, [])));
  history.chain.now = runIds.length * RUN_SPAN;
  return { history, transcripts, lastState: states.at(-1) };
}
