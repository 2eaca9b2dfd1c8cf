import { groupBy } from "../protocol/groupBy";
import type { Json } from "../protocol/json";
import type { Observation, WorldCall } from "../protocol/world";
import { sha256 } from "../world/hash";
import type { Disk } from "./disk";
import type { EarlierStep } from "./earlierWork";
import { type Hit, searchJointly } from "./jointSearch";
import type { TakenBack } from "./takenBack";

export type Query = Extract<Observation, { kind: "query" }>;

const LOOK_AHEAD_GROWTH = 4;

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
  async holds({ call, hash }: Query, run: number): Promise<boolean> {
    const isRecorded = (answer: Json | undefined) =>
      answer !== undefined && sha256(JSON.stringify(answer)) === hash;
    if (!this.isAnswered(call)) await this.answerFrom(call);
    if (call.op === "grep") return this.searchHolds(call, run, isRecorded);
    const answer = this.answers.get(keyOf(call));
    if (isRecorded(answer)) return true;
    if (call.op !== "glob" || answer === undefined) return false;
    const listed = [];
    for (const path of answer as string[]) if ((await this.versionAt(path, run)) !== null) listed.push(path);
    return isRecorded(listed);
  }

  private async searchHolds(call: WorldCall, run: number, isRecorded: (answer: Json | undefined) => boolean) {
    const hits = this.hits.get(keyOf(call));
    if (hits) {
      const inView = [];
      for (const hit of hits)
        if (hit.version === (await this.versionAt(hit.match.path, run))) inView.push(hit);
      const onDisk = hits.filter((hit) => hit.version === undefined);
      // An unsure line that is in the recorded answer did match, so an equal answer leaves no doubt.
      if ([inView, onDisk].some((found) => isRecorded(found.map((hit) => hit.match)))) return true;
      if (!hits.some((hit) => hit.unsure)) return false;
    }
    const overlay = (await this.takenBack.overlay(run)).filter((write) => write.stored);
    const bearing = hits && new Set(hits.map((hit) => hit.match.path));
    const versions = overlay.filter(({ path }) => bearing?.has(path) ?? true);
    if (versions.length > 0 && isRecorded(await this.disk.answer(call, versions))) return true;
    return isRecorded(await this.disk.answer(call));
  }

  /** The hash of what the view holds, null for no file, or undefined where the disk must stand for it. */
  private async versionAt(path: string, run: number): Promise<string | null | undefined> {
    const next = await this.takenBack.nextAt(path, run);
    return next?.stored ? next.before : undefined;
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
