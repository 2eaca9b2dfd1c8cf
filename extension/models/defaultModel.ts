import type { ModelInfo } from "../protocol/model";

/**
 * The models in the order in which to offer them, so that the first is a fair default: their own order, except
 * that the first one priced no higher than the median leads.
 */
export function withDefaultFirst(models: ModelInfo[]): ModelInfo[] {
  // Copilot's `auto` may change model between rounds.
  const isAuto = ({ id }: ModelInfo) => id.endsWith("/auto");
  const steady = models.filter((model) => !isAuto(model));
  const prices = steady.flatMap(({ price }) => price?.output ?? []).sort((a, b) => a - b);
  const median = prices[Math.floor((prices.length - 1) / 2)];
  const fair = steady.find(({ price }) => price && price.output <= median!);
  return [...new Set([...(fair ? [fair] : []), ...steady, ...models])];
}
