import v8 from "node:v8";

/**
 * Optimising SQLite's WASM costs more than a command's few folds or reads gain from it, and exit would wait
 * for it. Call this after any compile, since V8's code cache holds only under the flags that made it.
 */
export function leaveWasmUnoptimised(): void {
  v8.setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
}
