import type { Location } from "../../workspace/files/locate";
import { holdsSecret } from "../../workspace/secrets/secretText";
import { needFor, secretNeed, type Verb } from "../permissions/guardedPaths";
import type { ReadingContext } from "./tool";

/** Finds the file, and gets the permissions that its names and its text call for. */
export async function accessFile(path: string, verb: Verb, context: ReadingContext): Promise<Location> {
  const { world, saw, permit, annotate } = context;
  const file = world.locate(path);
  const need = await needFor(world, file, verb);
  if (need) await permit(need);
  if (need?.action !== "secret") {
    // If it cannot be read, the tool will say why.
    const content = await world.readText(file).catch(() => undefined);
    if (!content || !holdsSecret(content.text)) return file;
    // A refusal holds only while the file keeps its secret.
    saw.push(...content.saw);
    await permit(secretNeed(file, verb));
  }
  if (verb === "read") annotate?.({ cleared: true });
  return file;
}
