import { Refusal } from "../../protocol/errors";
import { BLOT } from "../../workspace/secrets/secretText";

/** A model that was shown a script with a secret left out would otherwise write it back that way. */
export function refuseNewBlots(source: string, earlier = ""): void {
  if (source.split(BLOT).length <= earlier.split(BLOT).length) return;
  throw new Refusal(
    `"${BLOT}" only stands for a secret that you were not shown, so nothing was written. Edit the text around it, or take the secret from the environment.`,
  );
}
