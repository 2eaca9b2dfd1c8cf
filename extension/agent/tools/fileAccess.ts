import type { Location } from "../../workspace/files/locate";
import { holdsSecret } from "../../workspace/secrets/secretText";
import { needFor, secretNeed, type Verb } from "../permissions/guardedPaths";
import type { ReadingContext } from "./tool";

/** Finds the file, and gets the permissions that its names and its text call for. */
export async function accessFile(path: string, verb: Verb, context: ReadingContext): Promise<Location> {
  const { world, saw, permit } = context;
  const file = world.locate(path);
  const need = needFor(file, verb, await world.aliasesOf(file));
  if (need) await permit(need);
  if (need?.action === "secret") return file;

  // If it cannot be read, the tool will say why.
  const content = await world.readText(file).catch(() => undefined);
  if (content && holdsSecret(content.text)) {
    // A refusal holds only while the file keeps its secret.
    saw.push(...content.saw);
    await permit(secretNeed(file, verb));
  }
  return file;
}
