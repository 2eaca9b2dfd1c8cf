import { groupBy } from "../base/groupBy";
import type { Json } from "../base/json";
import type { Observation, WorldCall } from "../protocol/world";
import { sha256 } from "../base/hash";
import type { Disk } from "./disk";
import type { EarlierStep, Write } from "./earlierWork";
import { type Hit, searchJointly } from "./jointSearch";
import type { TakenBack } from "./takenBack";

export type Query = Extract<Observation, { kind: "query" }>;

/** Where in its run a thing was seen. */
export interface Place {
  run: number;
  /** The writes that it may or may not have seen. */
  racing: Write[];
}

/** For each file, the hash of what the view holds, or null for no file. The disk stands for any other. */
type Versions = Map<string, string | null>;

const LOOK_AHEAD_GROWTH = 4;
/** Each doubles the answers to try. */
const MAX_RACING_WRITES = 8;

const keyOf = (call: WorldCall) => JSON.stringify(call);

/** Asks the recorded searches, globs and git queries again: each once, and many at a time. */
export class Queries {
  /** Distinct, in the order in which they were first made. */
  private readonly calls: WorldCall[];
  private readonly places: Map<string, number>;
  private readonly hits = new Map<string, Hit[] | undefined>();
  private readonly answers = new Map<string, Json | undefined>();
  private lookAhead = Infinity;

  constructor(
    steps: EarlierStep[],
    private readonly disk: Disk,
    private readonly takenBack: TakenBack,
  ) {
    const calls = steps
      .flatMap((step) => step.moments)
      .sort((a, b) => a.tick - b.tick)
      .flatMap(({ saw = [] }) => saw.flatMap((seen) => (seen.kind === "query" ? [seen.call] : [])));
    this.calls = [...new Map(calls.map((call) => [keyOf(call), call])).values()];
    this.places = new Map(this.calls.map((call, place) => [keyOf(call), place]));
  }

  /** Live steps may come between any two checks, so from here on a batch grows only while none does. */
  refresh(): void {
    this.hits.clear();
    this.answers.clear();
    this.lookAhead = 1;
  }

  /** Whether the disk, or for a search or a glob the view, gives the recorded answer. */
  async holds({ call, hash }: Query, place: Place): Promise<boolean> {
    const isRecorded = (answer: Json | undefined) =>
      answer !== undefined && sha256(JSON.stringify(answer)) === hash;
    if (!this.isAnswered(call)) await this.answerFrom(call);
    if (call.op === "grep") return this.searchHolds(call, place, isRecorded);
    const answer = this.answers.get(keyOf(call));
    if (isRecorded(answer)) return true;
    if (call.op !== "glob" || answer === undefined) return false;
    const paths = answer as string[];
    const racing = place.racing.filter((write) => write.before === null);
    return this.inSomeView(paths, { ...place, racing }, (versions) =>
      isRecorded(paths.filter((path) => versions.get(path) !== null)),
    );
  }

  private async searchHolds(
    call: WorldCall,
    place: Place,
    isRecorded: (answer: Json | undefined) => boolean,
  ) {
    const hits = this.hits.get(keyOf(call));
    if (hits) {
      // An unsure line that is in the recorded answer did match, so an equal answer leaves no doubt.
      const holdsIn = (versions: Versions) =>
        isRecorded(
          hits.filter((hit) => hit.version === versions.get(hit.match.path)).map((hit) => hit.match),
        );
      const paths = hits.map((hit) => hit.match.path);
      if (holdsIn(new Map()) || (await this.inSomeView(paths, place, holdsIn))) return true;
      if (!hits.some((hit) => hit.unsure)) return false;
    }
    const overlay = (await this.takenBack.overlay(place.run)).filter((write) => write.stored);
    const bearing = hits && new Set(hits.map((hit) => hit.match.path));
    const versions = overlay.filter(({ path }) => bearing?.has(path) ?? true);
    if (versions.length > 0 && isRecorded(await this.disk.answer(call, versions))) return true;
    return isRecorded(await this.disk.answer(call));
  }

  /** Tries the view of these files, then the view less each set of the racing writes to them. */
  private async inSomeView(
    paths: string[],
    { run, racing }: Place,
    holdsIn: (versions: Versions) => boolean,
  ) {
    const bearing = new Set(paths);
    const view: Versions = new Map();
    for (const path of bearing) {
      const next = await this.takenBack.nextAt(path, run);
      if (next?.stored) view.set(path, next.before);
    }
    const writes = racing.filter(({ path }) => bearing.has(path)).slice(-MAX_RACING_WRITES);
    for (let unseen = 0; unseen < 2 ** writes.length; unseen++) {
      const versions = new Map(view);
      for (const [bit, { path, before }] of writes.toReversed().entries())
        if (unseen & (1 << bit)) versions.set(path, before);
      if (holdsIn(versions)) return true;
    }
    return false;
  }

  private isAnswered(call: WorldCall): boolean {
    return (call.op === "grep" ? this.hits : this.answers).has(keyOf(call));
  }

  private async answerFrom(first: WorldCall): Promise<void> {
    const place = this.places.get(keyOf(first))!;
    const batch = this.calls.slice(place, place + this.lookAhead).filter((call) => !this.isAnswered(call));
    this.lookAhead *= LOOK_AHEAD_GROWTH;
    const writes = this.takenBack.all().filter((write) => write.stored);
    const searches = groupBy(
      batch.filter((call) => call.op === "grep"),
      (call) => keyOf({ ...call, args: call.args.slice(1) }),
    );
    await Promise.all([
      ...[...searches.values()].map(async (calls) => {
        const found = await searchJointly(calls, writes, this.disk);
        calls.forEach((call, index) => this.hits.set(keyOf(call), found[index]));
      }),
      ...batch
        .filter((call) => call.op !== "grep")
        .map(async (call) => this.answers.set(keyOf(call), await this.disk.answer(call))),
    ]);
  }
}
