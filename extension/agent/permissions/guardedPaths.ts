import path from "node:path";
import type { Location } from "../../workspace/files/locate";
import { isSecret } from "../../workspace/secrets/secretFiles";
import type { World } from "../../workspace/world";
import type { Need } from "./permissionPrompts";

export type Verb = "read" | "write";

/** The permission that touching this file needs, if any, whatever it holds. */
export async function needFor(world: World, file: Location, verb: Verb): Promise<Need | undefined> {
  const names = [file.path, file.namedPath, ...(await world.aliasesOf(file))];
  const subject = file.path;
  if (names.some(isSecret)) return secretNeed(file, verb);
  if (verb === "write" && (await world.isRunLater(file))) {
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
