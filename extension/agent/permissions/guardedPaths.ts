import path from "node:path";
import type { Location } from "../../workspace/files/locate";
import { isSecret, spellings } from "../../workspace/secrets/secretFiles";
import { holdsSecret } from "../../workspace/secrets/secretText";
import type { World } from "../../workspace/world";
import type { Need } from "./permissionPrompts";

export type Verb = "read" | "write";

/** Whatever is written there gets run later, by git, the editor or us. */
const PROTECTED = /(^|\/)\.(git|vscode|zcode|dwf)(\/|$)|\.code-workspace$/;

/** The permission that touching this file needs, if any, by its names alone. */
export function needFor(file: Location, verb: Verb, aliases: string[]): Need | undefined {
  const names = [file.path, file.namedPath, ...aliases];
  const subject = file.path;
  if (names.some(isSecret)) return secretNeed(file, verb);
  if (verb === "write" && names.flatMap(spellings).some((name) => PROTECTED.test(name))) {
    return { action: "protectedWrite", subject, verb, scope: `write the protected file ${subject}` };
  }
  if (file.inside) return undefined;
  const covers = path.dirname(subject);
  const scope = `${verb} the files directly in ${covers}, outside the workspace`;
  return { action: "outsideWorkspace", subject, verb, covers, scope };
}

export function secretNeed({ path: subject }: Location, verb: Verb): Need {
  return { action: "secret", subject, verb, scope: `${verb} the secret file ${subject}` };
}

/** By any of its names, or by what it holds. */
export async function isSecretFile(world: World, given: string): Promise<boolean> {
  const file = world.locate(given);
  if (needFor(file, "read", await world.aliasesOf(file))?.action === "secret") return true;
  const read = file.inside ? await world.readText(file).catch(() => undefined) : undefined;
  return holdsSecret(read?.text ?? "");
}
