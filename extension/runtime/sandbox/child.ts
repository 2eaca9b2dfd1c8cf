// The process that runs one script. Its I/O blocks: that is the quickest round trip, and a script
// that floods the pipe is held to the pace of its parent.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { Queue } from "../../base/queue";
import type { ScriptStart } from "../../protocol/wire";
import { LineSplitter } from "../../base/lines";
import type * as Realm from "./realm";
import { SCRIPT_FILENAME } from "./realm/errors";
import { HEAP_CAP_MIB } from "./spawnOptions";

const CHUNK_BYTES = 65_536;
const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
const splitter = new LineSplitter();
const inbox = new Queue<string>();
let outbox = "";

function flush(): void {
  if (outbox) fs.writeFileSync(1, outbox);
  outbox = "";
}

function writeLine(line: string, urgent: boolean): void {
  outbox += line + "\n";
  if (urgent || outbox.length > CHUNK_BYTES) flush();
}

function readLine(): string {
  while (inbox.size === 0) {
    flush();
    const size = fs.readSync(0, chunk);
    if (size === 0) process.exit();
    for (const line of splitter.push(Buffer.from(chunk.subarray(0, size)))) inbox.push(line);
  }
  return inbox.shift()!;
}

function checkMemory(): void {
  if (process.memoryUsage().arrayBuffers <= HEAP_CAP_MIB * 2 ** 20) return;
  fs.writeFileSync(2, "out of memory");
  process.exit(1);
}

const unhandled = new Map<Promise<unknown>, unknown>();
process.on("unhandledRejection", (reason, promise) => unhandled.set(promise, reason));
process.on("rejectionHandled", (promise: Promise<unknown>) => unhandled.delete(promise));

const context = vm.createContext(vm.constants.DONT_CONTEXTIFY, {
  codeGeneration: { strings: false, wasm: false },
});
const realmSource = fs.readFileSync(path.join(__dirname, "realm.js"), "utf8");
const realm = vm.runInContext(`(() => {${realmSource}\nreturn realm})()`, context) as typeof Realm;

const startLine = readLine();
const { code } = JSON.parse(startLine) as ScriptStart;
const script = vm.runInContext(`(async function (__host) {"use strict";${code}\n})`, context, {
  filename: SCRIPT_FILENAME,
}) as (host: unknown) => Promise<unknown>;
const running = realm.startScript(script, startLine, writeLine, checkMemory);

// One result for each turn of the event loop, so the script has done all it can with one before it
// sees the next. That is what makes its path depend on their order alone.
function turn(): void {
  if (running.concludeIfOver(unhandled.values())) process.exit();
  running.deliver(readLine());
  setImmediate(turn);
}
setImmediate(turn);
