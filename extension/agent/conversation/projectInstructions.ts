import { withUnixLineEnds } from "../../workspace/files/lineEnds";
import type { World } from "../../workspace/world";
import { needFor } from "../permissions/guardedPaths";
import { clip } from "../../models/tokens";

const MAX_BYTES = 64 * 1024;

/** The workspace's AGENTS.md, or "" if it has none that can be read. */
export async function projectInstructions(world: World): Promise<string> {
  try {
    const file = world.locate("AGENTS.md");
    // In a cloned repository it could be a link to a secret.
    if (file.path !== file.namedPath && (await needFor(world, file, "read"))) return "";
    const { text } = await world.readText(file);
    return clip(withUnixLineEnds(text).trim(), MAX_BYTES);
  } catch {
    return "";
  }
}
