type Handler = (...args: never[]) => number | Promise<number>;

/** Loads a command's code, runs it and sets the exit code. */
export async function carryOut(load: () => Promise<Handler>, args: unknown[]): Promise<void> {
  try {
    process.exitCode = await (await load())(...(args as never[]));
  } catch (error) {
    process.exitCode = (await import("./failure")).exitCodeFor(error);
  }
}
