import { changeIdOf } from "../protocol/runState";
import type { Observation } from "../protocol/world";
import type { Write } from "./legacy";

/** Each costs a call of git when a successor starts. A command that writes more is not reused. */
const MAX_OUTPUTS = 200;

/**
 * Tells what a run's commands wrote, from the workspace before and after each. A person may edit while a
 * command runs, so only files that a command created count as its outputs. Any other write gets an id and
 * no record: it is never found in place, and its command is not reused even once the write is undone.
 */
export class OutputLog {
  readonly outputs: Write[];
  private readonly paths: Set<string>;
  private readonly latest = new Map<string, { hash: string | null; seq: number }>();

  constructor(
    private readonly runId: string,
    inherited: Write[] = [],
  ) {
    this.outputs = [...inherited];
    this.paths = new Set(inherited.map((output) => output.path));
  }

  noteWrite(path: string, hash: string | null, seq: number): void {
    this.latest.set(path, { hash, seq });
  }

  /** A command's observations are the workspace at its start, then at its end. */
  split(observed: Observation[] = [], startSeq: number, seq: number) {
    const [start, end] = observed;
    if (start?.kind !== "workspace" || end?.kind !== "workspace") return { saw: observed, changeIds: [] };
    const [before, after] = [start, end].map(({ state }) => new Map(Object.entries(state.changed)));
    const written = [...new Set([...before!.keys(), ...after!.keys()])].filter(
      (path) =>
        before!.get(path) !== after!.get(path) && this.latest.get(path)?.hash !== (after!.get(path) ?? null),
    );
    const id = changeIdOf(this.runId, seq);
    if (start.state.base !== end.state.base || written.length > MAX_OUTPUTS)
      return { saw: [start], changeIds: [id] };
    const changeIds = written.map((path) => {
      const latest = this.latest.get(path);
      const from = latest && latest.seq > startSeq ? latest.hash : (before!.get(path) ?? null);
      const output = { changeId: `${id}/${path}`, path, before: from, after: after!.get(path) ?? null };
      if (from === null && output.after !== null) this.paths.add(path);
      if (this.paths.has(path)) this.outputs.push(output);
      this.noteWrite(path, output.after, seq);
      return output.changeId;
    });
    return { saw: [start], changeIds };
  }
}
