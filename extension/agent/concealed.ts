import type { ModelCatalog } from "../protocol/model";
import { withoutSecrets } from "../workspace/secrets/secretText";

/** For text on its way to a model that no permission prompt has looked at, such as a command's output. */
export function concealed(text: string, models: ModelCatalog): string {
  return withoutSecrets(models.conceal?.(text) ?? text);
}
