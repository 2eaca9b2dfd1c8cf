// The commands that need the engine or the store. They are a bundle apart, which `dwf check` never has to parse.
import { databasesIn } from "../runtime/journal/database";
import { carryOut } from "./carryOut";
import { withServers } from "./mcpClient/withServers";
import type { RunFlags } from "./settings";

const LOADERS = {
  run: async () => (await import("./commands/run")).run,
  resume: async () => (await import("./commands/resume")).resume,
  amend: async () => (await import("./commands/amend")).amend,
  expert: async () => (await import("./commands/builtIn")).expert,
  review: async () => (await import("./commands/builtIn")).review,
  models: async () => (await import("./commands/models")).models,
  cache: async () => (await import("./commands/cache")).cache,
  runs: async () => (await import("./commands/inspect")).runs,
  show: async () => (await import("./commands/inspect")).show,
  watch: async () => (await import("./commands/watch")).watch,
  diff: async () => (await import("./commands/diff")).diff,
  mcp: async () => (await import("./commands/mcp")).mcp,
  own: async () => (await import("./commands/own")).own,
  stop: async () => (await import("./commands/manage")).stop,
  answer: async () => (await import("./commands/manage")).answer,
  undo: async () => (await import("./commands/undo")).undo,
  redo: async () => (await import("./commands/undo")).redo,
  merge: async () => (await import("./commands/worktrees")).merge,
  discard: async () => (await import("./commands/worktrees")).discard,
  pool: async () => (await import("./commands/worktrees")).pool,
  remove: async () => (await import("./commands/manage")).remove,
  fill: async () => (await import("./commands/fill")).fill,
  evaluate: async () => (await import("./commands/snippet")).evaluate,
  save: async () => (await import("./commands/saved")).save,
  saved: async () => (await import("./commands/saved")).saved,
};

export type CommandName = keyof typeof LOADERS;

/** As commander gives them, `args` are the command's own, its flags, and the command. */
export function handle(name: CommandName, args: unknown[]): Promise<void> {
  const load = async () => {
    const command = (await LOADERS[name]()) as (...args: unknown[]) => number | Promise<number>;
    return () => withServers(args.at(-2) as RunFlags, (flags) => command(...args.with(-2, flags)));
  };
  return carryOut(load, []);
}

export const warmUpSqlite = () => void databasesIn(__dirname).warmUp();
