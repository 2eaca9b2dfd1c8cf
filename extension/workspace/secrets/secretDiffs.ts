import type { Location } from "../files/locate";
import { partsOfDiff } from "../git/byFile";
import { isSecret } from "./secretFiles";
import { BLOT, holdsSecret } from "./secretText";

/** The workspace, or a worktree. */
interface Files {
  locate(path: string): Location;
  aliasesOf(file: Location): Promise<string[]>;
  readText(file: Location): Promise<{ text: string }>;
}

/** A file's part of a diff up to its first hunk, and the file's name. It does not match a deleted file. */
const NEW_SIDE = /^[^]*?\n\+\+\+ ("?b\/[^\t\n]*)\t?\n(?=@@)/;

/** By any of its names, or by what it holds. */
export async function isSecretFile(world: Files, given: string): Promise<boolean> {
  const file = world.locate(given);
  if ([file.path, file.namedPath, ...(await world.aliasesOf(file))].some(isSecret)) return true;
  const read = file.inside ? await world.readText(file).catch(() => undefined) : undefined;
  return holdsSecret(read?.text ?? "");
}

/** A few lines of a secret file may hold nothing that the filter knows, so this goes by the file, as a read does. */
export async function withoutSecretFiles(diff: string, world: Files): Promise<string> {
  let result = "";
  for (const { text } of partsOfDiff(diff)) {
    const [header, name = ""] = NEW_SIDE.exec(text) ?? [];
    const isSecretPart = header && (await isSecretSide(name, world).catch(() => true));
    result += isSecretPart ? `${header}${BLOT}\n` : text;
  }
  return result;
}

/** Git quotes a name that has a quote, a backslash or a control character. Throws for an escape that JSON lacks. */
async function isSecretSide(name: string, world: Files): Promise<boolean> {
  const side = name.startsWith('"') ? (JSON.parse(name) as string) : name;
  return isSecretFile(world, side.slice("b/".length));
}
