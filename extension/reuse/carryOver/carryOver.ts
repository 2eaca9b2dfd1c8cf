import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { EventBody } from "../../protocol/events";
import type { Reason } from "../../protocol/reuse";
import type { WorldCall } from "../../protocol/world";
import { MARKS } from "../history/chain";
import { areSameInstructions, type AskContext, type EarlierStep, type History } from "../history/history";
import type { AskParts } from "../keys";
import type { Today } from "../today";
import { WriteWatch } from "../writeWatch";
import { Checks, type ReadResult } from "./checks";
import { type Candidate, Dirt } from "./dirt";

export interface CarryOverSetup {
  history: History;
  today(): Today;
  scriptPaths: Set<string>;
  context(): Promise<AskContext>;
  /** The digest of the artifacts that this run has published so far. */
  shown(): string | undefined;
  transcriptOf(step: EarlierStep): TranscriptEntry[];
  /** Throws if it is lost, since a later ask of the subagent would need it. */
  requireTranscript(step: EarlierStep): void;
}

/** Decides which of the predecessor's steps an amended run takes as they are. */
export class CarryOver {
  /** Those that this run has carried over, or whose old result the user chose to keep. */
  readonly taken = new Set<EarlierStep>();
  readonly history: History;
  /** Counts the undos of left-over edits, so that a check which one overtook is made again. */
  undos = 0;
  private readonly ranks = new Map<string | undefined, number>();
  private readonly byPlace = new Map<string, EarlierStep>();
  private readonly dirt: Dirt;
  private readonly writes = new WriteWatch();
  private checks: Checks | undefined;
  /** How many steps, from the first, have all been carried over. */
  private unbroken = 0;
  private hasStrayed = false;

  constructor(private readonly setup: CarryOverSetup) {
    this.history = setup.history;
    this.dirt = new Dirt(setup.history.chain);
    for (const [rank, step] of setup.history.steps.entries()) {
      this.ranks.set(step.key, rank);
      if (step.ask && !this.byPlace.has(step.ask.place)) this.byPlace.set(step.ask.place, step);
    }
  }

  /** With its rank in the order in which the steps ended. */
  find(key: string | undefined): (Candidate & { rank: number }) | undefined {
    const rank = this.ranks.get(key);
    return rank === undefined
      ? undefined
      : { earlier: this.history.steps[rank]!, rank, reachedAt: this.dirt.clock };
  }

  /** Starts the searches that checking it will need, so that they run side by side. */
  lookAhead({ earlier }: Candidate): void {
    for (const { seen } of earlier.saw) if (seen.kind === "query") void this.checksNow().today.change(seen);
  }

  /** Call when the workspace may have changed. */
  refresh(): void {
    this.checks = undefined;
  }

  /** Takes in what this run's live steps do. Gives the files that one set out to write and found as it wanted. */
  observe(event: EventBody): string[] {
    const idle = this.writes.read(event).map(({ path }) => path);
    const written = [...idle];
    if (event.type === "file-changed" && event.worktree === undefined) written.push(event.path);
    if (event.type === "command-started") written.push(MARKS.unseen);
    if (event.type === "left-overs-undone") written.push(...event.restored.map(({ path }) => path));
    for (const path of written) this.dirt.noteLiveWrite(path);
    if (written.length > 0) this.refresh();
    return idle;
  }

  /** Call before left-over edits are undone. That takes a while, and no step may be carried over on them meanwhile. */
  noteUndoing(paths: string[]): void {
    for (const path of paths) this.dirt.noteLiveWrite(path);
    this.undos++;
  }

  /** Why an ask, a command or a person's answer cannot be carried over. */
  async objection(candidate: Candidate & { rank: number }): Promise<Reason | undefined> {
    const { unfit, kind, ask, shown } = candidate.earlier;
    if (unfit) return unfit;
    // The person answered about the run as it then stood.
    const isSameSoFar =
      !this.hasStrayed && this.unbroken === candidate.rank && this.taken.size === candidate.rank;
    if (kind === "answer" && shown !== this.setup.shown()) return { kind: "followsChange" };
    if (kind === "answer" || kind === "sleep") return isSameSoFar ? undefined : { kind: "followsChange" };
    if (ask) {
      const [then, now] = [ask.context, await this.setup.context()];
      if (!areSameInstructions(then.instructions, now.instructions))
        return { kind: "projectInstructionsChanged" };
      if (then.tools !== now.tools || (then.commands ?? now.commands) !== now.commands)
        return { kind: "permissionsChanged" };
    }
    try {
      this.setup.requireTranscript(candidate.earlier);
      return await this.checksNow().ofStep(candidate);
    } catch {
      return { kind: "unreadable" };
    }
  }

  read(call: WorldCall, candidate: Candidate): Promise<ReadResult> {
    return this.checksNow().ofRead(call, candidate);
  }

  take(earlier: EarlierStep): void {
    this.taken.add(earlier);
    this.dirt.pass(earlier);
    while (this.taken.has(this.history.steps[this.unbroken]!)) this.unbroken++;
  }

  /** A step of this run is not, or not wholly, one that was carried over. */
  noteStray(): void {
    this.hasStrayed = true;
  }

  /** A live ask has done the job of the one that was in its place, on top of that one's edits. */
  noteReplaced(place: string): void {
    const earlier = this.byPlace.get(place);
    if (earlier?.ask?.name !== undefined) this.dirt.pass(earlier);
  }

  /** For an ask that matches none: the one that was in its place, and how it differs. */
  compare(parts: AskParts): { earlier: EarlierStep; reason: Reason } | undefined {
    const earlier = this.byPlace.get(parts.place);
    const differs = (part: keyof AskParts) => earlier?.ask?.[part] !== parts[part];
    const kind =
      (differs("persona") && "personaChanged") ||
      (differs("instructions") && "instructionsChanged") ||
      (differs("schema") && "typeChanged") ||
      "followsRerun";
    return earlier && { earlier, reason: { kind } };
  }

  private checksNow(): Checks {
    return (this.checks ??= new Checks(this.setup, this.dirt, this.setup.today()));
  }
}
