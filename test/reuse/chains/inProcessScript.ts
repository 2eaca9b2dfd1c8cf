import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import type { ScriptPort } from "../../../extension/runtime/engine/ports";
import type * as Realm from "../../../extension/runtime/sandbox/realm";

/** The sandbox's realm in this process. Like the child, it takes one result for each turn of the event loop. */
export function inProcessScript(distDir: string, code: string): () => ScriptPort {
  const realmScript = new vm.Script(
    `(() => {${fs.readFileSync(path.join(distDir, "realm.js"), "utf8")}\nreturn realm})()`,
  );
  const bodyScript = new vm.Script(`(async function (__host) {${code}\n})`);
  let [context, uses] = [{}, 0];
  return () => {
    // Each start wraps the context's built-ins once more.
    if (uses++ % 100 === 0) context = vm.createContext(vm.constants.DONT_CONTEXTIFY);
    const inbox: string[] = [];
    let [isOver, wake] = [false, () => {}];
    return {
      start(start, recorded, listener) {
        const realm: typeof Realm = realmScript.runInContext(context);
        const send = (line: string) => setImmediate(() => isOver || listener.receive(JSON.parse(line)));
        const script = realm.startScript(
          bodyScript.runInContext(context),
          JSON.stringify(start),
          send,
          () => {},
        );
        inbox.push(...recorded.map((delivery) => JSON.stringify(delivery)));
        void (async () => {
          for (;;) {
            await new Promise(setImmediate);
            if (isOver || script.concludeIfOver([])) return;
            if (inbox.length === 0) await new Promise<void>((resolve) => (wake = resolve));
            if (!isOver) script.deliver(inbox.shift()!);
          }
        })();
      },
      deliver: (delivery) => (inbox.push(JSON.stringify(delivery)), wake()),
      close: () => ((isOver = true), wake()),
    };
  };
}
