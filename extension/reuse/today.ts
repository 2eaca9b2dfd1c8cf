import pLimit from "p-limit";
import type { Outcome } from "../protocol/events";
import type { Reason } from "../protocol/reuse";
import type { Observation, WorldCall } from "../protocol/world";
import { describeCall } from "../wording/words";
import { MARKS } from "./history/chain";
import type { Lookout } from "./history/succession";

type Read = (call: WorldCall) => Promise<{ outcome: Outcome; saw: Observation[] }>;

type Recheck<Seen> = {
  hashNow(today: Today, seen: Seen): Promise<string | null>;
  reason(seen: Seen): Reason;
};

/** How each kind of observation is made again. A new kind needs only a row here. */
const RECHECKS: { [Kind in Observation["kind"]]: Recheck<Extract<Observation, { kind: Kind }>> } = {
  file: {
    hashNow: (today, { path }) => today.hashOf(path),
    reason: ({ path }) => ({ kind: "fileChanged", path }),
  },
  query: {
    hashNow: async (today, { call }) => (await today.answer(call)).saw[0]?.hash ?? null,
    reason: ({ call }) => ({ kind: "resultChanged", call: describeCall(call) }),
  },
};

const READS_AT_ONCE = 16;

/** The real workspace, with each thing looked up once. Make a new one whenever it may have changed. */
export class Today {
  private readonly hashes = new Map<string, Promise<string | null>>();
  private readonly answers = new Map<string, ReturnType<Read>>();
  private changes: Promise<string[]> | undefined;
  private readonly slots = pLimit(READS_AT_ONCE);

  constructor(
    private readonly lookout: Lookout,
    readonly read: Read,
  ) {}

  hashOf(path: string): Promise<string | null> {
    return remembered(this.hashes, path, () => this.lookout.hashOf(path));
  }

  answer(call: WorldCall): ReturnType<Read> {
    // A cache may come from another machine, and nothing in it may start a program.
    if (call.op === "run") return Promise.reject(new Error("A command cannot be checked by running it."));
    if (call.op === "read") return this.read(call);
    return remembered(this.answers, JSON.stringify(call), () => this.slots(() => this.read(call)));
  }

  /** The files and marks that differ from a checkpoint, which must be the same in each call. */
  changesSince(state: string | undefined): Promise<string[]> {
    const compare = async () => this.lookout.compare(state, await this.lookout.stateNow(state));
    return (this.changes ??= compare().then((found) => found?.map(({ path }) => path) ?? [MARKS.unknown]));
  }

  /** Undefined if looking again shows the same. */
  async change(seen: Observation): Promise<Reason | undefined> {
    const recheck = RECHECKS[seen.kind] as Recheck<Observation>;
    try {
      return (await recheck.hashNow(this, seen)) === seen.hash ? undefined : recheck.reason(seen);
    } catch {
      return { kind: "unreadable" };
    }
  }
}

function remembered<Value>(values: Map<string, Value>, key: string, compute: () => Value): Value {
  const value = values.get(key) ?? compute();
  values.set(key, value);
  return value;
}
