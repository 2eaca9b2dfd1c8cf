import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import type { ScriptListener, ScriptPort } from "../../../../extension/runtime/engine/ports";
import type { Delivery, ScriptStart } from "../../../../extension/protocol/wire";
import type * as Realm from "../../../../extension/runtime/sandbox/realm";
import { DIST } from "../../../support/project";

const CHILDREN_PER_CONTEXT = 200;
const realmScript = new vm.Script(
  `(() => {${fs.readFileSync(path.join(DIST, "realm.js"), "utf8")}\nreturn realm})()`,
);
const unhandled = new Map<Promise<unknown>, unknown>();
let context: vm.Context;
let children = 0;

/** Takes unhandled rejections from the test runner and gives them to the script, as a real child does. */
export function claimRejections(): () => void {
  const runners = process.listeners("unhandledRejection");
  const onUnhandled = (reason: unknown, promise: Promise<unknown>) => unhandled.set(promise, reason);
  const onHandled = (promise: Promise<unknown>) => unhandled.delete(promise);
  process.removeAllListeners("unhandledRejection");
  process.on("unhandledRejection", onUnhandled).on("rejectionHandled", onHandled);
  return () => {
    process.off("unhandledRejection", onUnhandled).off("rejectionHandled", onHandled);
    for (const listener of runners) process.on("unhandledRejection", listener);
  };
}

/** The real realm code in this process. Each line crosses its pipes only when the simulation says so. */
export class SimulatedChild implements ScriptPort {
  private readonly toScript: string[] = [];
  private readonly toEngine: string[] = [];
  private script?: Realm.RunningScript;
  private listener?: ScriptListener;

  constructor(private readonly onDelivery: (delivery: Delivery) => void) {}

  start(start: ScriptStart, recorded: Delivery[], listener: ScriptListener): void {
    if (children++ % CHILDREN_PER_CONTEXT === 0) context = vm.createContext(vm.constants.DONT_CONTEXTIFY);
    unhandled.clear();
    const body = vm.runInContext(`(async function (__host) {${start.code}\n})`, context);
    const realm: typeof Realm = realmScript.runInContext(context);
    this.listener = listener;
    this.script = realm.startScript(
      body,
      JSON.stringify(start),
      (line) => this.toEngine.push(line),
      () => {},
    );
    for (const delivery of recorded) this.deliver(delivery);
  }

  deliver(delivery: Delivery): void {
    this.onDelivery(delivery);
    this.toScript.push(JSON.stringify(delivery));
  }

  close(): void {
    this.script = this.listener = undefined;
  }

  /** What could happen next. Call once microtasks have drained. */
  moves(): (() => void)[] {
    if (this.script?.concludeIfOver(unhandled.values())) this.script = undefined;
    const { script, listener, toScript, toEngine } = this;
    const moves = [];
    if (script && toScript.length > 0) moves.push(() => script.deliver(toScript.shift()!));
    if (listener && toEngine.length > 0) moves.push(() => listener.receive(JSON.parse(toEngine.shift()!)));
    return moves;
  }
}
