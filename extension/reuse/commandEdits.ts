import { changeIdOf } from "../protocol/state/runState";
import type { Observation } from "../protocol/world";
import { sha256 } from "../base/hash";
import type { Disk } from "./disk";
import type { CommandEdit, EarlierWork, Write } from "./earlierWork";

/** Each may cost a call of git when a successor starts. A command that changes more files is not reused. */
const MAX_EDITS = 200;

/** The end of a call that saw the workspace. */
export interface Ending {
  seq: number;
  /** The call's text. */
  line: string;
  /** Other steps' writes during it. */
  racing: Write[];
}

/**
 * Tells what changed while each command ran, from the workspace before and after it. A person may have been
 * editing meanwhile, so a change counts as the command's only if it made a file that the command names.
 */
export class CommandEditLog {
  readonly edits: CommandEdit[];
  private readonly makers: Map<string, string | undefined>;
  private readonly latest = new Map<string, { hash: CommandEdit["after"]; seq: number }>();

  constructor(
    private readonly runId: string,
    inherited: CommandEdit[] = [],
  ) {
    this.edits = [...inherited];
    this.makers = new Map(inherited.map(({ path, madeBy }) => [path, madeBy]));
  }

  noteWrite(path: string, hash: CommandEdit["after"], seq: number): void {
    this.latest.set(path, { hash, seq });
  }

  /** A command's observations are the workspace at its start, then at its end. */
  split(observed: Observation[], startSeq: number, { seq, line, racing }: Ending) {
    const [start, end] = observed;
    if (start?.kind !== "workspace" || end?.kind !== "workspace") return { saw: observed, changeIds: [] };
    const { base } = start.state;
    const before = new Map(Object.entries(start.state.changed));
    const after = new Map(Object.entries(end.state.changed));
    const isKnown = (path: string) =>
      (this.latest.has(path) && this.latest.get(path)?.hash === after.get(path)) ||
      racing.some(
        (write) => (write.path === path && write.after === after.get(path)) || isTemporaryOf(write, path),
      );
    const written = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path) && !isKnown(path),
    );
    const id = changeIdOf(this.runId, seq);
    // An id with no record is never found in place, so its step is never reused.
    if (base !== end.state.base || written.length > MAX_EDITS) return { saw: [start], changeIds: [id] };
    const command = sha256(line);
    const changeIds = written.map((path) => {
      const latest = this.latest.get(path);
      const from = latest && latest.seq > startSeq ? latest.hash : before.get(path);
      const makes = from === undefined ? names(line, path) : this.makers.get(path) === command;
      const madeBy = makes ? command : undefined;
      const changeId = `${id}/${path}`;
      this.edits.push({ changeId, path, base, before: from, after: after.get(path), madeBy });
      this.makers.set(path, madeBy);
      this.noteWrite(path, after.get(path), seq);
      return changeId;
    });
    return { saw: [start], changeIds };
  }
}

/** A tool writes a file beside its target, then renames it. */
export function isTemporaryOf(write: Write, path: string): boolean {
  return path.startsWith(write.path) && /^\.\d+$/.test(path.slice(write.path.length));
}

function names(line: string, path: string): boolean {
  const literal = path.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const inName = String.raw`[\p{L}\p{N}_./-]`;
  return new RegExp(`(?<!${inName})(\\./)?${literal}(?!${inName})`, "u").test(line);
}

/** The user's word that all that changed while commands ran was their work. */
export function withEditsTrusted(work: EarlierWork): EarlierWork {
  return { ...work, commandEdits: work.commandEdits.map((edit) => ({ ...edit, trusted: true })) };
}

/** The edits that count as the commands' own, with a hash in place of each "as in the index". */
export async function ownWrites(edits: CommandEdit[], disk: Disk): Promise<Write[]> {
  const resolve = async ({ changeId, path, base, before, after, trusted }: CommandEdit) => {
    if (trusted && before !== undefined && after !== undefined) return [{ changeId, path, before, after }];
    const clean = (await disk.snapshot()).base === base ? await disk.cleanHash(path) : undefined;
    // A snapshot lists neither a missing file nor a clean one, so a file that seemed new may be a tracked one.
    if (clean === undefined || (!trusted && clean !== null)) return [];
    const orClean = (hash: CommandEdit["after"]) => (hash === undefined ? clean : hash);
    return [{ changeId, path, before: orClean(before), after: orClean(after) }];
  };
  return (await Promise.all(edits.filter((edit) => edit.trusted ?? edit.madeBy).map(resolve))).flat();
}
