import { sha256 } from "../../base/hash";
import type { Json } from "../../base/json";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { Outcome } from "../../protocol/events";
import type { Reason } from "../../protocol/reuse";
import type { Observation, WorldCall } from "../../protocol/world";
import { describeCall } from "../../wording/words";
import { shownByFile } from "../../workspace/git/byFile";
import { MARKS } from "../history/chain";
import type { EarlierStep, Sighting } from "../history/history";
import { outcomeDigest } from "../history/outcomes";
import type { Today } from "../today";
import { type Candidate, type Dirt, reasonFor } from "./dirt";
import { differOnlyIn, itemsIn, merge } from "./queries";

type Query = Extract<Observation, { kind: "query" }>;

/** What a read of the script gives in the amended run. With a `reason`, it is not what it gave before. */
export interface ReadResult {
  outcome: Outcome;
  /** Absent if the result is not the workspace's present answer. */
  saw?: Observation[];
  reason?: Reason;
}

const isSearch = ({ op }: WorldCall) => op === "glob" || op === "grep";

/** Checks what earlier steps saw against the workspace as it is now. Each check gives a reason, or undefined. */
export class Checks {
  constructor(
    private readonly setup: { scriptPaths: Set<string>; transcriptOf(step: EarlierStep): TranscriptEntry[] },
    private readonly dirt: Dirt,
    readonly today: Today,
  ) {}

  async ofStep(candidate: Candidate): Promise<Reason | undefined> {
    for (const sighting of candidate.earlier.saw) {
      const { seen } = sighting;
      const reason = await (seen.kind === "command"
        ? this.ofCommand(seen.remotes, sighting, candidate)
        : seen.kind === "file"
          ? this.ofFile(seen.path, sighting, candidate)
          : this.ofToolQuery(seen, sighting, candidate));
      if (reason) return reason;
    }
    return undefined;
  }

  async ofRead(call: WorldCall, candidate: Candidate): Promise<ReadResult> {
    const { outcome: old, digest, saw } = candidate.earlier;
    const [sighting] = saw;
    const now = await this.today.answer(call);
    if (outcomeDigest(now.outcome) === digest) return now;
    const seen = sighting?.seen;
    const reason: Reason =
      seen?.kind === "file" ? reasonFor(seen.path) : { kind: "resultChanged", call: describeCall(call) };
    if (!old || !sighting) return { ...now, reason };
    if (seen?.kind !== "query") return (await this.ofStep(candidate)) ? { ...now, reason } : { outcome: old };
    if (!old.ok || !now.outcome.ok) return { ...now, reason };
    const [before, after] = [old.value as never, now.outcome.value as never];
    const isOwn = await this.ownChanges(sighting, candidate);
    if (isSearch(call)) {
      const outcome: Outcome = { ok: true, value: merge(before, after, isOwn) as Json };
      return { outcome, reason: outcomeDigest(outcome) === digest ? undefined : reason };
    }
    const isSameBasis = seen.basis !== undefined && seen.basis === (now.saw[0] as Query).basis;
    // The script is edited for every amend, but that alone is a change like any other.
    const isScript = (path: string) => this.setup.scriptPaths.has(path);
    const differOnly = (isPassedOver: typeof isOwn) => differOnlyIn(call.op, before, after, isPassedOver);
    const holds = isSameBasis && !differOnly(isScript) && differOnly((path) => isOwn(path) || isScript(path));
    return holds ? { outcome: old } : { ...now, reason };
  }

  private async ofFile(path: string, sighting: Sighting, candidate: Candidate) {
    return this.dirt.isDirty(path, sighting, candidate) || (await this.hasLeftChain(path))
      ? reasonFor(path)
      : undefined;
  }

  private async hasLeftChain(path: string): Promise<boolean> {
    return (await this.today.hashOf(path)) !== this.dirt.chain.files.get(path)?.hash;
  }

  private async ofToolQuery(seen: Query, sighting: Sighting, candidate: Candidate) {
    const reason = await this.today.change(seen);
    if (reason?.kind !== "resultChanged" || !(isSearch(seen.call) || seen.byFile)) return reason;
    const { outcome, saw } = await this.today.answer(seen.call);
    if (!outcome.ok) return reason;
    const isOwn = await this.ownChanges(sighting, candidate);
    if (seen.byFile) {
      const others = (shown: Query["byFile"]) => JSON.stringify(shown?.filter(([path]) => !isOwn(path)));
      const isSameBasis = seen.basis !== undefined && seen.basis === (saw[0] as Query).basis;
      const isSame = others(seen.byFile) === others(shownByFile(seen.call.op, outcome.value!));
      return isSameBasis && isSame ? undefined : reason;
    }
    const holds = this.setup
      .transcriptOf(candidate.earlier)
      .some(
        (entry) =>
          entry.kind === "toolResult" &&
          sha256(JSON.stringify(merge(itemsIn(entry.text, seen.call.op), outcome.value as never, isOwn))) ===
            seen.hash,
      );
    return holds ? undefined : reason;
  }

  private async ownChanges(sighting: Sighting, candidate: Candidate): Promise<(path: string) => boolean> {
    const own = new Set<string>();
    for (const path of this.dirt.suspects())
      if (
        !path.startsWith("\0") &&
        this.dirt.isOwnChange(path, sighting, candidate) &&
        !(await this.hasLeftChain(path))
      )
        own.add(path);
    return (path) => own.has(path);
  }

  private async ofCommand(remotes: boolean, sighting: Sighting, candidate: Candidate) {
    const matters = (path: string) =>
      !this.setup.scriptPaths.has(path) && (remotes || !path.startsWith(`${MARKS.ref}refs/remotes/`));
    let dirty: string | undefined;
    for (const path of this.dirt.suspects()) {
      if (!matters(path) || !this.dirt.isDirty(path, sighting, candidate)) continue;
      // A file's name tells the user more than a mark does.
      if (!path.startsWith("\0")) return reasonFor(path);
      dirty ??= path;
    }
    dirty ??= (await this.today.changesSince(this.dirt.chain.last?.state)).find(matters);
    return dirty === undefined ? undefined : reasonFor(dirty);
  }
}
