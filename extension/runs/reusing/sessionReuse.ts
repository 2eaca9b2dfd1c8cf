import type { ProjectInstructions } from "../../agent/conversation/projectInstructions";
import { groupBy } from "../../base/groupBy";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { EventBody, RunEvent, StepId } from "../../protocol/events";
import type { ReuseChoices } from "../../protocol/reuse";
import type { RunState } from "../../protocol/state/runState";
import type { CacheFolder } from "../../reuse/cache/cacheFolder";
import { Reuser, type ReuserSetup } from "../../reuse/reuser";
import type { ReuseControls, ReusePort } from "../../runtime/engine/ports";
import type { World } from "../../workspace/world";
import type { RunsHost } from "../api";
import type { Recorder } from "../session/recorder";
import { listEntry } from "../store/cachedEntries";
import { CommandQuestions } from "./commandQuestions";
import { upgraded } from "./formatOne/workspaceStates";
import { inheritedEvent, readInheritance, storedTranscript, storeTranscripts } from "./inheritance";
import { reuserSetup } from "./reuserSetup";

export interface SessionReuse {
  /** For the session to use in place of the journal's. */
  history: readonly RunEvent[];
  create(engine: ReuseControls, projectInstructions: () => Promise<ProjectInstructions>): ReusePort;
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
  if (inheritance?.formerIds) storeTranscripts(inheritance, blobs);
  const [before, now] = [inherited?.commands ?? {}, session.choices ?? {}];
  const choices = {
    all: now.all ?? before.all,
    each: { ...before.each, ...now.each },
    leftOver: now.leftOver ?? before.leftOver,
  };
  const reusedAsks = groupBy(
    history.filter((event) => event.type === "node-reused"),
    ({ nodeId }) => actorOf(state, nodeId),
  );
  const reads = new AbortController();
  let cache: CacheFolder | undefined;
  let caching: Promise<unknown> = Promise.resolve();

  return {
    history: withoutWordsOnCommands(history, state),
    create(engine, projectInstructions) {
      const record = (event: EventBody) => recorder.record(event);
      const setup = reuserSetup({
        host,
        world,
        state,
        inheritance,
        record,
        projectInstructions,
        signal: reads.signal,
      });
      const questions = setup.amend && new CommandQuestions(setup.amend, choices, world, recorder);
      cache = setup.cache.setup.cache;
      const live: ReuserSetup["session"] = {
        clear: questions?.clear.bind(questions),
        keep({ file, hash, bytes }) {
          if (!blobs.link(file, hash)) blobs.write(bytes);
          cache?.markUsed(file);
        },
        onCaching(nodeId, adding) {
          const listed = adding.then((file) => file && listEntry(runFolder, nodeId, file));
          caching = Promise.allSettled([caching, listed]).then(() => {});
        },
      };
      const earlier = inheritance?.formerIds ? [...upgraded(history, state, inheritance.formerIds)] : history;
      const reuser = new Reuser(
        { ...setup, history: earlier, session: live, fresh: setup.fresh || session.fresh },
        engine,
      );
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
        transcript ? storedTranscript(blobs, transcript).map((entry) => ({ nodeId, entry })) : [],
      ),
    async finish() {
      reads.abort();
      await caching;
      await cache?.swept();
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
  const [aboutCommands, started] = [new Set<string>(), new Set<StepId>()];
  for (const event of history) {
    if (event.type === "node-dispatched") started.add(event.nodeId);
    if (event.type !== "escalation-raised") continue;
    // An ask in a worktree waits for the same word before it starts.
    if (steps[event.nodeId]?.input.kind === "world" || !started.has(event.nodeId))
      aboutCommands.add(event.questionId);
  }
  return history.filter(
    (event) => event.type !== "escalation-resolved" || !aboutCommands.has(event.questionId),
  );
}
