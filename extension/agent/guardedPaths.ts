import path from "node:path";
import type { Location } from "../world/locate";
import { isSecret, spellings } from "../world/secrets";
import type { Need } from "./permissions";

export { isSecret };

/** Whatever is written there gets run later, by git, the editor or us. */
const PROTECTED = /(^|\/)\.(git|vscode|zcode|dwf)(\/|$)|\.code-workspace$/;

/** The permission that touching this file needs, if any. Every known name of the file counts. */
export function needFor(file: Location, verb: "read" | "write"): Need | undefined {
  const names = [file.path, file.namedPath, ...(file.aliases ?? [])];
  const subject = file.path;
  if (names.some(isSecret)) return { action: "secret", subject, scope: `${verb} the secret file ${subject}` };
  if (verb === "write" && names.flatMap(spellings).some((name) => PROTECTED.test(name))) {
    return { action: "protectedWrite", subject, scope: `write the protected file ${subject}` };
  }
  if (file.inside) return undefined;
  const scope = `${verb} the files directly in ${path.dirname(subject)}, outside the workspace`;
  return { action: "outsideWorkspace", subject, scope };
}
