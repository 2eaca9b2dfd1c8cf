const CHECK_EVERY_BYTES = 16 * 2 ** 20;

type BufferConstructor = new (...args: unknown[]) => { byteLength: number };

/** Typed arrays live outside the heap that V8 caps, so `checkMemory` is called as the script makes them. */
export function meterBuffers(checkMemory: () => void): void {
  const TypedArray: unknown = Object.getPrototypeOf(Uint8Array);
  const globals = globalThis as unknown as Record<string, BufferConstructor>;
  let unchecked = 0;
  const metering: ProxyHandler<BufferConstructor> = {
    construct(target, args, newTarget) {
      const made = Reflect.construct(target, args, newTarget) as InstanceType<BufferConstructor>;
      if ((unchecked += made.byteLength) > CHECK_EVERY_BYTES) {
        unchecked = 0;
        checkMemory();
      }
      return made;
    },
  };
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    const original = globals[name];
    if (typeof original !== "function") continue;
    if (name !== "ArrayBuffer" && Object.getPrototypeOf(original) !== TypedArray) continue;
    // `slice` and `map` make their copies through the prototype's constructor.
    globals[name] = (original.prototype as object).constructor = new Proxy(original, metering);
  }
}
