import { calledPaths } from "../../protocol/library";
import type { ProjectInstructions } from "../../agent/conversation/projectInstructions";
import type { EventBody } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { CachedAsks } from "../../reuse/cache/cachedAsks";
import { CarryOver, type CarryOverSetup } from "../../reuse/carryOver/carryOver";
import { CommandGate } from "../../reuse/carryOver/commandGate";
import { type AskContext, contextOf, digestOfArtifacts } from "../../reuse/history/history";
import type { ReuserSetup } from "../../reuse/reuser";
import { Today } from "../../reuse/today";
import type { World } from "../../workspace/world";
import type { RunsHost } from "../api";
import { observedRead } from "../observedWorld";
import { cacheIn } from "../store/cachedEntries";
import { entriesOf, type Inheritance, withLongTexts } from "./inheritance";
import { lookoutOn } from "./lookout";

interface Basis {
  host: RunsHost;
  world: World;
  state: RunState;
  inheritance?: Inheritance;
  record: (event: EventBody) => void;
  projectInstructions: () => Promise<ProjectInstructions>;
  /** Ends the reads in flight. */
  signal: AbortSignal;
}

/** The parts that a session and a dry run share, so that the two cannot decide differently. */
export function reuserSetup(basis: Basis): Omit<ReuserSetup, "history"> {
  const { host, world, state, inheritance, record, projectInstructions, signal } = basis;
  const { settings, origin } = state;
  const [read, lookout] = [observedRead(world, state), lookoutOn(world)];
  const today = () => new Today(lookout, (call) => read(call, signal));
  const cache = new CachedAsks({
    cache: cacheIn(host.home),
    settings,
    externalTools: host.externalTools,
    projectInstructions,
  });
  const setup = { state, today, record, cache, fresh: origin!.fresh };
  if (!inheritance) return setup;

  const { history, blobs } = inheritance;
  let context: Promise<AskContext> | undefined;
  const parts: CarryOverSetup = {
    history,
    today,
    scriptPaths: new Set(
      history.scriptPaths
        .concat(origin!.scriptPath ?? [], calledPaths(origin!.script))
        .map((path) => world.locate(path).path),
    ),
    context: () => (context ??= projectInstructions().then(({ hash }) => contextOf(settings, hash))),
    shown: () => digestOfArtifacts(state.artifacts),
    transcriptOf: (step) => withLongTexts(entriesOf(inheritance, step), blobs),
    requireTranscript: ({ ask }) => void (ask?.transcript && blobs.read(ask.transcript)),
  };
  const carryOver = new CarryOver(parts);
  return { ...setup, amend: { carryOver, gate: new CommandGate(carryOver, state) } };
}
