import { groupBy } from "../../base/groupBy";
import { sha256 } from "../../base/hash";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { EventBody, RunEvent, StepId } from "../../protocol/events";
import type { ReuseChoices } from "../../protocol/reuse";
import type { RunState } from "../../protocol/state/runState";
import { CachedAsks } from "../../reuse/cache/cachedAsks";
import { cacheIn } from "../../reuse/cache/cacheFolder";
import { CarryOver } from "../../reuse/carryOver/carryOver";
import { CommandGate, type GateSetup } from "../../reuse/carryOver/commandGate";
import { contextOf } from "../../reuse/history/history";
import { type Inheritance, inheritedEvent, readInheritance } from "../../reuse/history/inheritance";
import { Reuser, type ReuserSetup } from "../../reuse/reuser";
import { transcriptOf } from "../../reuse/transcripts";
import type { ReuseControls, ReusePort } from "../../runtime/engine/ports";
import type { World } from "../../workspace/world";
import type { RunsHost } from "../api";
import { observedRead } from "../observedWorld";
import type { Recorder } from "../session/recorder";
import { defaultHome } from "../store/store";
import { storeTranscripts } from "./lineage";
import { undoLeftOvers } from "./leftOvers";
import type { Read } from "../../reuse/today";

export interface ReuseBasis {
  host: RunsHost;
  world: World;
  state: RunState;
  inheritance?: Inheritance;
  choices: ReuseChoices;
  record(event: EventBody): void;
  projectInstructions(): Promise<string>;
  undo: GateSetup["undo"];
  /** Ends the reads in flight. */
  signal: AbortSignal;
}

/** The parts that a session and a dry run share, so that the two cannot decide differently. */
export function reuserSetup(basis: ReuseBasis): Omit<ReuserSetup, "history"> {
  const { host, world, state, inheritance, choices, record, projectInstructions, undo } = basis;
  const { settings, origin } = state;
  const observed = observedRead(world, state);
  const read: Read = (call) => observed(call, basis.signal);
  const context = async () => contextOf(settings, sha256(await projectInstructions()));
  let known: ReturnType<typeof context> | undefined;
  const carryOver =
    inheritance &&
    new CarryOver({
      inheritance,
      world,
      read,
      scriptPath: origin!.scriptPath,
      context: () => (known ??= context()),
    });
  const hashOf = (path: string) => world.hashOf(path).catch(() => "unreadable");
  const cache = cacheIn(host.home ?? defaultHome());
  return {
    state,
    world,
    read,
    record,
    fresh: origin!.fresh,
    cache: new CachedAsks({ cache, settings, externalTools: host.externalTools, projectInstructions }),
    amend: carryOver && {
      carryOver,
      gate: new CommandGate({ carryOver, state, choices, record, hashOf, undo }),
    },
  };
}

export interface SessionReuse {
  /** For the session to use in place of the journal's. */
  history: readonly RunEvent[];
  create(engine: ReuseControls, projectInstructions: () => Promise<string>): ReusePort;
  entriesOf: (actorId: StepId) => { nodeId: StepId; entry: TranscriptEntry }[];
  finish(): Promise<void>;
}

export interface SessionOpening {
  history: readonly RunEvent[];
  opening: EventBody[];
  /** These add to those made before the run began. */
  choices?: ReuseChoices;
  fresh?: boolean;
}

/** `recorder` has already recorded this session's opening events. */
export async function openReuse(
  host: RunsHost,
  world: World,
  recorder: Recorder,
  runFolder: string,
  session: SessionOpening,
): Promise<SessionReuse> {
  const {
    state,
    writer: { blobs },
  } = recorder;
  const { history, opening } = session;
  const inherited = inheritedEvent(opening) ?? inheritedEvent(history);
  const inheritance = inherited && (await readInheritance([inherited], blobs, world));
  if (inheritance) storeTranscripts(inheritance, blobs);
  const [before, now] = [inherited?.commands ?? {}, session.choices ?? {}];
  const choices = {
    all: now.all ?? before.all,
    each: { ...before.each, ...now.each },
    leftOver: now.leftOver ?? before.leftOver,
  };
  const cache = cacheIn(host.home ?? defaultHome());
  const reusedAsks = groupBy(
    history.filter((event) => event.type === "node-reused"),
    ({ nodeId }) => actorOf(state, nodeId),
  );
  const reads = new AbortController();
  let setup: ReturnType<typeof reuserSetup> | undefined;

  return {
    history: withoutWordsOnCommands(history, state),
    create(engine, projectInstructions) {
      const record = (event: EventBody) => recorder.record(event);
      const undo: GateSetup["undo"] = (nodeId, changes) => undoLeftOvers(world, recorder, nodeId, changes);
      setup = reuserSetup({
        host,
        world,
        state,
        inheritance,
        choices,
        record,
        projectInstructions,
        undo,
        signal: reads.signal,
      });
      const store: ReuserSetup["store"] = {
        runFolder,
        keep({ file, hash, bytes }) {
          if (!blobs.link(file, hash)) blobs.write(bytes);
          cache.markUsed(file);
        },
      };
      const reuser = new Reuser({ ...setup, history, store, fresh: setup.fresh || session.fresh }, engine);
      recorder.onRecorded = (event) => {
        reuser.observe(event);
        if (event.type !== "node-reused" || !event.transcript) return;
        const actorId = actorOf(state, event.nodeId);
        if (!reusedAsks.get(actorId)?.push(event)) reusedAsks.set(actorId, [event]);
      };
      return reuser;
    },
    entriesOf: (actorId) =>
      (reusedAsks.get(actorId) ?? []).flatMap(({ nodeId, transcript }) =>
        transcript ? transcriptOf(blobs.read(transcript)).map((entry) => ({ nodeId, entry })) : [],
      ),
    async finish() {
      reads.abort();
      await setup?.cache.finish();
    },
  };
}

function actorOf({ steps }: RunState, nodeId: StepId): StepId {
  const input = steps[nodeId]?.input;
  return input?.kind === "ask" ? input.actorId : "";
}

/**
 * Drops the answers to "run this command again?", so that each session asks anew. Otherwise an answer of
 * "Stop the run" would stop every resume too.
 */
function withoutWordsOnCommands(history: readonly RunEvent[], { steps }: RunState): RunEvent[] {
  const aboutCommands = new Set(
    history.flatMap((event) =>
      event.type === "escalation-raised" && steps[event.nodeId]?.input.kind === "world"
        ? event.questionId
        : [],
    ),
  );
  return history.filter(
    (event) => event.type !== "escalation-resolved" || !aboutCommands.has(event.questionId),
  );
}
