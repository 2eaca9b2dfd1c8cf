import { setImmediate as turn } from "node:timers/promises";
import vm from "node:vm";
import { seededRandom } from "./scriptGenerator";

const MAX_CALLS = 300;

export type Step = (site: string, input: unknown, shape?: (mark: string) => unknown) => Promise<unknown>;

function channel() {
  const items: unknown[] = [];
  let [closed, wake] = [false, () => {}];
  return {
    send: (item: unknown) => (items.push(item), wake()),
    close: () => ((closed = true), wake()),
    async *[Symbol.asyncIterator]() {
      while (items.length > 0 || !closed) {
        if (items.length > 0) yield items.shift();
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    },
  };
}

/** Runs lowered code. Each answer is its site's id in angle brackets; answers come in random order, and some fail. */
export async function observe(
  code: string,
  seed: number,
  hostFor?: (step: Step, flip: () => boolean) => unknown,
  failing = 0.04,
) {
  const random = seededRandom(seed);
  const seen = {
    flows: new Set<string>(),
    turns: new Set<string>(),
    actors: new Set<string>(),
    sites: new Set<string>(),
    /** The first had settled when the second was issued. */
    waits: new Set<string>(),
    /** One was issued while the other was in flight. */
    overlaps: new Set<string>(),
    repeated: new Set<string>(),
  };
  const settled = new Set<string>();
  const inFlight: string[] = [];
  const pending: (() => void)[] = [];
  let calls = 0;
  const note = (to: string, input: unknown) => {
    for (const [, from] of JSON.stringify(input ?? "").matchAll(/<([a-z\d#/-]+#\d+)>/g))
      seen.flows.add(`${from} ${to}`);
  };
  const step = (site: string, input: unknown, shape = (mark: string): unknown => mark) => {
    if (seen.sites.has(site)) seen.repeated.add(site);
    seen.sites.add(site);
    for (const other of inFlight) seen.overlaps.add(`${other} ${site}`).add(`${site} ${other}`);
    inFlight.push(site);
    note(site, input);
    for (const earlier of settled) seen.waits.add(`${earlier} ${site}`);
    return new Promise((resolve, reject) => {
      const mark = `<${site}>`;
      if (++calls < MAX_CALLS)
        pending.push(() => {
          settled.add(site);
          inFlight.splice(inFlight.indexOf(site), 1);
          if (random() < failing) reject(new Error(mark));
          else resolve(shape(mark));
        });
    });
  };
  const host = {
    args: { flip: () => random() < 0.5 },
    channel,
    enterPhase: () => {},
    future: async (body: () => unknown) => body(),
    createActor: (site: string) => ({ site }),
    templateValue: (value: unknown) => value,
    template: (text: string) => text,
    askUser: step,
    worldRead: (site: string, op: string, input: unknown) =>
      step(site, input, (mark) => (op === "run" ? { stdout: mark } : mark)),
    ask(site: string, actor: { site: string; last?: string }, text: string) {
      seen.actors.add(`${site} ${actor.site}`);
      if (actor.last && actor.last !== site) seen.turns.add(`${actor.last} ${site}`);
      actor.last = site;
      return step(site, text, (mark) => (String(text).endsWith("{") ? { a: mark, b: mark } : mark));
    },
  };
  let completed = false;
  vm.runInThisContext(`(async (__host) => {${code}})`)(hostFor?.(step, host.args.flip) ?? host).then(
    (value: unknown) => (note("sink", value), (completed = true)),
    () => {},
  );
  for (await turn(); pending.length > 0; await turn())
    pending.splice(Math.floor(random() * pending.length), 1)[0]();
  return { ...seen, completed };
}
