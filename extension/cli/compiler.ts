import fs from "node:fs";
import { createRequire, Module } from "node:module";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import vm from "node:vm";
import type * as Compiler from "../../language-server/compiler";
import { libraryFor } from "../app/saved/linked";
import { OWNER_ONLY_FOLDER } from "../base/files";
import type { LibraryKey } from "../protocol/library";
import type { CompileRequest, CompileResult } from "../protocol/script";
import { defaultHome } from "../runs/store/store";
import { sha256 } from "../base/hash";

const BUNDLE = path.join(__dirname, "compiler.js");
const DAY_MS = 24 * 3600 * 1000;
const KEPT_MS = 14 * DAY_MS;

let loaded: typeof Compiler | undefined;

/** Named after the compiler's build too, so that an upgrade never meets an old result. */
function cacheFile(key: string): string {
  const { size, mtimeMs } = fs.statSync(BUNDLE);
  return path.join(defaultHome(), "cache", sha256(`${BUNDLE} ${size} ${mtimeMs} ${key}`));
}

function recall<Value>(file: string, decode: (bytes: Buffer) => Value): Value | undefined {
  try {
    return decode(fs.readFileSync(file));
  } catch {
    return undefined;
  }
}

function remember(file: string, content: string | Buffer): void {
  try {
    fs.mkdirSync(path.dirname(file), OWNER_ONLY_FOLDER);
    fs.writeFileSync(`${file}.${process.pid}`, content);
    fs.renameSync(`${file}.${process.pid}`, file);
    pruneDaily(path.dirname(file));
  } catch {
    // A store that cannot be written makes checks slower, not wrong.
  }
}

/** Only a write makes the cache grow, so that is when it is pruned. Other caches may have folders in it. */
function pruneDaily(folder: string): void {
  const ageOf = (file: string) => Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const marker = path.join(folder, "pruned");
  if (ageOf(marker) < DAY_MS) return;
  fs.writeFileSync(marker, "");
  for (const name of fs.readdirSync(folder).filter((each) => /^[\da-f]{64}/.test(each))) {
    if (ageOf(path.join(folder, name)) > KEPT_MS) fs.rmSync(path.join(folder, name), { force: true });
  }
}

/** Loads TypeScript with V8's code cache, which more than halves the time that takes. */
export function loadCompiler(): typeof Compiler {
  if (loaded) return loaded;
  const file = cacheFile(`code ${process.version} ${process.arch}`);
  const cachedData = recall(file, (bytes) => bytes);
  const script = new vm.Script(Module.wrap(fs.readFileSync(BUNDLE, "utf8")), {
    filename: BUNDLE,
    cachedData,
  });
  const module = { exports: {} };
  const evaluate = script.runInThisContext() as (...scope: unknown[]) => void;
  evaluate(module.exports, createRequire(BUNDLE), module, BUNDLE, __dirname);
  if (!cachedData || script.cachedDataRejected) {
    // Saved after the check, so that it holds the functions that ran, and before `startSqlite` changes V8's flags.
    queueMicrotask(() => remember(file, script.createCachedData()));
  }
  return (loaded = module.exports as typeof Compiler);
}

/** A script that was compiled before, with the same other files, needs no compiler. */
export function compile(request: CompileRequest): CompileResult {
  const file = cacheFile(JSON.stringify([request.dialect, request.lower, request.source]));
  const known = recall(file, (bytes) => JSON.parse(bytes.toString()) as CompileResult);
  const library = libraryFor({ workspace: process.cwd(), ...request });
  const holds = ([key, entry]: [string, unknown]) => isDeepStrictEqual(library(key as LibraryKey), entry);
  if (known && Object.entries(known.check.library ?? {}).every(holds)) return known;
  const result = loadCompiler().compile(request, library);
  remember(file, JSON.stringify(result));
  return result;
}
