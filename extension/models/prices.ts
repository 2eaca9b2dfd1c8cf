import type { Price } from "../protocol/model";
import type { RequestUsage } from "../protocol/usage";

/** Adds the cost at a flat price. The provider's own charge, if it reported one, stands. */
export function priced(usage: RequestUsage, price: Price | undefined): RequestUsage {
  if (!price) return usage;
  const { inputTokens, cachedTokens, outputTokens } = usage;
  return {
    ...usage,
    costUsd:
      usage.costUsd ??
      (inputTokens * price.input + cachedTokens * price.cached + outputTokens * price.output) / 1e6,
    cacheSavingUsd: (cachedTokens * (price.input - price.cached)) / 1e6,
  };
}
