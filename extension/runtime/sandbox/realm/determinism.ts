function banned(what: string): () => never {
  return () => {
    throw new Error(
      `${what} is not allowed in a workflow, because a resumed run must take the same path. ` +
        `Pass the value in args, or get it with world.run, whose result is journalled.`,
    );
  };
}

/** Removes every clock and source of chance from the realm that this code runs in. */
export function banNondeterminism(): void {
  Math.random = banned("Math.random()");
  Date.now = banned("Date.now()");
  const FixedDate = new Proxy(Date, {
    apply: banned("Date()"),
    construct: (target, args, newTarget) =>
      args.length === 0 ? banned("new Date()")() : (Reflect.construct(target, args, newTarget) as object),
  });
  globalThis.Date = Date.prototype.constructor = FixedDate;
  banFormattingTheClock();
  // These observe the garbage collector or time, or lead nowhere.
  const removed = ["WeakRef", "FinalizationRegistry", "Atomics", "SharedArrayBuffer", "WebAssembly"];
  for (const name of [...removed, "Temporal", "console"]) Reflect.deleteProperty(globalThis, name);
}

/** Given no date, `Intl.DateTimeFormat` formats the present. */
function banFormattingTheClock(): void {
  type Format = (date?: unknown) => unknown;
  const prototype = Intl.DateTimeFormat.prototype;
  for (const method of ["format", "formatToParts"]) {
    const original = Object.defineProperty({}, method, Object.getOwnPropertyDescriptor(prototype, method)!);
    Object.defineProperty(prototype, method, {
      get(this: Intl.DateTimeFormat): Format {
        const format = Reflect.get(original, method, this) as Format;
        return (date) =>
          date === undefined ? banned(`${method}() with no date`)() : format.call(this, date);
      },
    });
  }
}
