/** Waits until `enlist`'s callback is called. If the signal aborts first, calls what `enlist` returned. */
export function waitFor<T = void>(
  signal: AbortSignal,
  enlist: (resolve: (value: T) => void, reject: (error: Error) => void) => (() => unknown) | void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const onAbort = () => {
      reject(signal.reason as Error);
      withdraw?.();
    };
    const settling =
      <Value>(settle: (value: Value) => void) =>
      (value: Value) => {
        signal.removeEventListener("abort", onAbort);
        settle(value);
      };
    signal.addEventListener("abort", onAbort, { once: true });
    let withdraw: ReturnType<typeof enlist> = undefined;
    withdraw = enlist(settling(resolve), settling(reject));
  });
}

/** Rejects as soon as the signal aborts, whether or not the work heeds it. */
export function abortable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return waitFor<T>(signal, (resolve, reject) => void work().then(resolve, reject));
}
