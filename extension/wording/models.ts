import { t } from "@vscode/l10n";
import type { ModelInfo } from "../protocol/model";
import { formatCount, formatMoney } from "./words";

export function priceWords({ price }: ModelInfo): string {
  if (!price) return t("price unknown");
  return t("{0} in, {1} out per million tokens", formatMoney(price.input), formatMoney(price.output));
}

/** What a person or an agent needs in order to choose a model. */
export function modelWords(model: ModelInfo): string {
  return t("{0}, {1}", t("context {0}", formatCount(model.maxInputTokens)), priceWords(model));
}
