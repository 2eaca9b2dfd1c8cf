import pLimit from "p-limit";
import type { CheckpointId, Difference } from "../../protocol/checkpoints";
import type { Sighting, Time } from "./history";

/** What is chained like a file without being one. No path starts with a NUL. */
export const MARKS = {
  ref: "\0ref:",
  index: "\0index:",
  mode: "\0mode:",
  /** Stands for all that no checkpoint sees, such as a build's output. Every command writes it. */
  unseen: "\0unseen",
  /** It breaks wherever two states of the workspace could not be compared. */
  unknown: "\0unknown",
};

type Hash = string | null;

export interface Write {
  /** It was announced at `at`, and was on disk by `landed`. */
  at: Time;
  landed: Time;
  before: Hash;
  /** For a subagent's edit. */
  changeId?: string;
  /** For the undo of left-over edits: when the first of them was made. */
  undoes?: Time;
  /** It left the file as it was. */
  idle?: true;
  /** The file changed while a command ran, by its hand or a person's. */
  doubtful?: true;
  /** The command that names the file and seems to have created it. */
  madeBy?: string;
}

export interface FileHistory {
  hash: Hash;
  /** When it was last found to hold something that no write of the runs explains. */
  brokenAt?: Time;
  writes: Write[];
}

/** For each file that a step saw or that changed: what the runs did to it, and when anyone else last did. */
export interface Chain {
  files: Map<string, FileHistory>;
  /** How far it goes, and the workspace at that time. */
  now: Time;
  last?: WholeState;
  /** Up to here, the user has said that what changed during commands was their work. */
  trustedUntil: Time;
}

/** The whole workspace, somewhere between two times. `state` is absent where no checkpoint could be taken. */
export type WholeState = { from: Time; at: Time; state?: CheckpointId };
/** With SHA-256 for files, and marks for the rest. Undefined if the two cannot be compared. */
export type Compare = (from?: CheckpointId, to?: CheckpointId) => Promise<Difference[] | undefined>;
/** `wrote` is its step's. One that was cut off never `ended`, so nothing is put down to it. */
export type CommandSpan = { line: string; wrote: Time[]; began: Time; ended?: Time };

/** A checkpoint's fact has the commands that were running since the one before. */
export type Fact = { path: string; hash: Hash; at: Time } & (
  | { kind: "seen"; from: Time; sighting?: Sighting; during?: CommandSpan[] }
  | { kind: "written"; write: Write }
);

export const emptyChain = (): Chain => ({ files: new Map(), now: 0, trustedUntil: 0 });

export const isInDoubt = (write: Write, chain: Chain) =>
  write.doubtful === true && write.at > chain.trustedUntil;

/** Whatever differs between two states in a row was seen at both. `states` are in order of time. */
export async function factsOfStates(states: WholeState[], commands: CommandSpan[], compare: Compare) {
  const facts = await pLimit(4).map(states.slice(1), async ({ state, ...next }, index) => {
    const { state: older, ...last } = states[index]!;
    const found = await compare(older, state);
    const during = found?.length
      ? commands.filter(({ began, ended = 0 }) => began < next.at && ended >= next.at)
      : [];
    return (found ?? [{ path: MARKS.unknown, before: null, after: `${next.at}` }]).flatMap(
      ({ path, before, after }): Fact[] => [
        { kind: "seen", path, hash: before, ...last },
        { kind: "seen", path, hash: after, ...next, during },
      ],
    );
  });
  return facts.flat();
}

export function extendChain({ files }: Chain, facts: Fact[]): void {
  for (const fact of facts.sort((a, b) => a.at - b.at)) {
    const { path, hash, at } = fact;
    const file = files.get(path) ?? { hash: fact.kind === "seen" ? hash : fact.write.before, writes: [] };
    files.set(path, file);
    if (fact.kind === "written") {
      // Before the sightings that are moved to just before this write.
      if (file.hash !== fact.write.before) file.brokenAt = at - 0.75;
      file.writes.push(fact.write);
    } else if (file.hash !== hash) {
      const overtook = file.writes.findLast((write) => write.landed > fact.from && write.before === hash);
      if (overtook) {
        // It looked before that write landed, and was recorded after the write was announced.
        if (fact.sighting) fact.sighting.at = overtook.at - 0.5;
        continue;
      }
      if (fact.during?.length) file.writes.push(writeDuring(fact.during, path, file, at));
      else file.brokenAt = at;
    }
    file.hash = hash;
  }
}

/** A person may have been editing meanwhile, so it is the command's only if it made a file that it names. */
function writeDuring(commands: CommandSpan[], path: string, file: FileHistory, at: Time): Write {
  const madeBefore = file.writes.at(-1)?.madeBy;
  const maker = commands.find(({ line }) => (file.hash === null ? names(line, path) : line === madeBefore));
  for (const { wrote } of maker ? [maker] : commands) if (wrote.at(-1) !== at) wrote.push(at);
  return { at, landed: at, before: file.hash, ...(maker ? { madeBy: maker.line } : { doubtful: true }) };
}

function names(line: string, path: string): boolean {
  const literal = path.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const inName = String.raw`[\p{L}\p{N}_./-]`;
  return line.includes(path) && new RegExp(`(?<!${inName})(\\./)?${literal}(?!${inName})`, "u").test(line);
}
