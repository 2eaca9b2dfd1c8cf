import { sha256 } from "../../base/hash";
import { waitFor } from "../../base/signals";
import { tokensIn } from "../../models/tokens";
import type { SiteId } from "../../protocol/script";
import type { ModelInfo, ModelReply, ModelRequest } from "../../protocol/model";

const MAX_HOLD_MS = 2000;
/** Providers cache no shorter prefix, and keep one for about this long. */
const LEAST_CACHED_TOKENS = 1024;
const CACHE_LIFE_MS = 5 * 60_000;
/** A hold must spare the open asks at least this many tokens. */
const LEAST_SAVING = 4000;
/** Storing costs a quarter more and a read nine tenths less, so it pays if about one in five is read. */
const LEAST_FOLLOWED_SHARE = 0.2;

interface Prefix {
  heardAt: number;
  /** Present while the request that is to put it in the cache has had no reply. */
  warming?: Promise<void>;
}

/** A request's part in warming the cache. */
export interface Warming {
  heard: () => void;
  ended: (reply?: ModelReply) => void;
}

/** What one session expects of its providers' prompt caches. It changes what a request costs, never what it says. */
export class ProviderCache {
  readonly #prefixes = new Map<string, Prefix>();
  /** By model: whether a request that should have hit the cache ever has. */
  readonly #hasHit = new Map<string, boolean>();
  readonly #openings = new Map<SiteId, { answered: number; followed: number }>();

  constructor(private readonly openAsks: () => number) {}

  /**
   * A prefix can be read from the cache only once a reply to it has begun. So the first request of a fan-out
   * goes alone, and the others wait for that.
   */
  async admit(model: ModelInfo, request: ModelRequest, signal: AbortSignal): Promise<Warming | undefined> {
    const shared = [...request.tools, ...request.messages.slice(0, 1)];
    const tokens = tokensIn(shared);
    const isCheaper = !model.price || model.price.cached < model.price.input;
    if (tokens < LEAST_CACHED_TOKENS || !isCheaper || this.#hasHit.get(model.id) === false) return undefined;

    const key = sha256(JSON.stringify([model.id, shared]));
    const prefix = this.#prefixes.get(key) ?? { heardAt: -Infinity };
    this.#prefixes.set(key, prefix);
    const isWarm = () => Date.now() - prefix.heardAt < CACHE_LIFE_MS;
    const { warming } = prefix;
    const release = warming || isWarm() ? undefined : lead(prefix);
    if (warming && (this.openAsks() - 1) * tokens >= LEAST_SAVING)
      await waitFor(signal, (go) => void warming.then(go));
    const shouldHit = isWarm();
    return {
      heard() {
        prefix.heardAt = Date.now();
        release?.();
      },
      ended: (reply) => {
        release?.();
        if (shouldHit && reply?.usage?.cachedTokens) this.#hasHit.set(model.id, true);
        else if (shouldHit && reply && !this.#hasHit.has(model.id)) this.#hasHit.set(model.id, false);
      },
    };
  }

  /** Whether the conversations that this site has opened have nearly all ended with their first reply. */
  isOneOff(site: SiteId): boolean {
    const { answered, followed } = this.#openingsAt(site);
    return followed < answered * LEAST_FOLLOWED_SHARE;
  }

  count(site: SiteId, what: "answered" | "followed"): void {
    this.#openingsAt(site)[what]++;
  }

  #openingsAt(site: SiteId) {
    const openings = this.#openings.get(site) ?? { answered: 0, followed: 0 };
    this.#openings.set(site, openings);
    return openings;
  }
}

/** Gives the function that lets the others go. */
function lead(prefix: Prefix): () => void {
  let resolve!: () => void;
  const warming = (prefix.warming = new Promise<void>((go) => (resolve = go)));
  const release = () => {
    clearTimeout(timer);
    if (prefix.warming === warming) prefix.warming = undefined;
    resolve();
  };
  const timer = setTimeout(resolve, MAX_HOLD_MS);
  return release;
}
