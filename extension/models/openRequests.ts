/** After this long with no sign of life, a request is taken to have been displaced. */
const SILENCE_MS = 300_000;

export interface OpenRequest {
  /** Call it when `sendRequest` has resolved. Gives a promise, unless no other request is open. */
  started(): Promise<boolean> | undefined;
  heard(): void;
  /** Its stream came to an end, with or without an error. */
  ended(): void;
  /** It was cancelled, so we will never know whether it would have ended. */
  abandoned(): void;
}

/**
 * The editor keys each open request by a random number below a million, and does not check for a clash. The later
 * of two that clash can get the earlier one's reply, and the earlier one then never ends. So a reply is genuine
 * once every request that was open when it started has ended. One that was both sent later and started later is
 * left out: it drew its number second.
 */
export class OpenRequests {
  /** Each resolves to whether that request ended. */
  readonly #endings = new Set<Promise<boolean>>();
  readonly #started = new WeakSet<Promise<boolean>>();

  constructor(private readonly silenceMs = SILENCE_MS) {}

  open(): OpenRequest {
    let settle: (hasEnded: boolean) => void;
    const ending = new Promise<boolean>((resolve) => (settle = resolve));
    const close = (hasEnded: boolean) => {
      clearTimeout(silence);
      this.#endings.delete(ending);
      settle(hasEnded);
    };
    const silence = setTimeout(close, this.silenceMs, false).unref();
    const earlier = new Set(this.#endings);
    this.#endings.add(ending);
    return {
      started: () => {
        const suspects = [...this.#endings].filter((other) => earlier.has(other) || this.#started.has(other));
        this.#started.add(ending);
        return allEnd(suspects);
      },
      heard: () => void (this.#endings.has(ending) && silence.refresh()),
      ended: () => close(true),
      abandoned: () => close(false),
    };
  }
}

/** False as soon as one does not. */
function allEnd(endings: Promise<boolean>[]): Promise<boolean> | undefined {
  let left = endings.length;
  if (left === 0) return undefined;
  return new Promise((resolve) => {
    for (const ending of endings)
      void ending.then((hasEnded) => (!hasEnded || --left === 0) && resolve(hasEnded));
  });
}
