/** What one request used. The three kinds of token do not overlap. */
export interface RequestUsage {
  /** Input that the provider's cache did not serve, with what was written to that cache. */
  inputTokens: number;
  /** Input that the provider's cache served. */
  cachedTokens: number;
  /** The reply, with its thinking. */
  outputTokens: number;
  /** Absent if the price is not known. */
  costUsd?: number;
  /** How much more it would have cost with no cache. Negative for a request that only filled the cache. */
  cacheSavingUsd?: number;
}

/** A total. Journal format 1 recorded neither kinds of token nor costs, so those may be absent. */
export interface Usage extends Partial<RequestUsage> {
  requests: number;
  tokens: number;
  /** Some of the tokens were estimated, because the provider reported none. */
  estimated: boolean;
  /** How many of the requests `costUsd` covers. */
  pricedRequests?: number;
}

/** Providers charge about a tenth for a cache read, so the token budget does too. */
const CACHED_TOKEN_WEIGHT = 0.1;
const SUMMED = [
  ...["inputTokens", "cachedTokens", "outputTokens"],
  ...["costUsd", "cacheSavingUsd", "pricedRequests"],
] as (keyof RequestUsage | "pricedRequests")[];

export function noUsage(): Usage {
  return { requests: 0, tokens: 0, estimated: false, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum: Usage = {
    requests: a.requests + b.requests,
    tokens: a.tokens + b.tokens,
    estimated: a.estimated || b.estimated,
  };
  for (const key of SUMMED) {
    if (a[key] !== undefined || b[key] !== undefined) sum[key] = (a[key] ?? 0) + (b[key] ?? 0);
  }
  return sum;
}

export function tokensAgainstBudget({ tokens, cachedTokens = 0 }: Usage): number {
  return Math.round(tokens - cachedTokens * (1 - CACHED_TOKEN_WEIGHT));
}
