import v8 from "node:v8";
import { databasesIn } from "../runtime/journal/database";

/**
 * Starts SQLite for a command that will need it, with V8's optimiser for WASM off. A command uses SQLite a few
 * times, so optimising it costs more than it gains, and the process could not exit until that was done.
 * Call this after compiling: the compiler's code cache is valid only under the V8 flags that it was made with.
 */
export function startSqlite(): void {
  v8.setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  // Left alone, V8 lets the garbage of a long run grow to several times what is in use.
  v8.setFlagsFromString("--heap-growing-percent=50");
  databasesIn(__dirname).warmUp();
}
