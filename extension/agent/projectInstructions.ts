import type { World } from "../world/world";
import { needFor } from "./guardedPaths";
import { clip } from "./tokens";

const MAX_BYTES = 64 * 1024;

/** The workspace's AGENTS.md, or "" if it has none that can be read. */
export async function projectInstructions(world: World): Promise<string> {
  try {
    const file = world.locate("AGENTS.md");
    // In a cloned repository it could be a link to a secret.
    if (needFor(file, "read")) return "";
    const { text } = await world.readText(file);
    return clip(text.replaceAll("\r\n", "\n").trim(), MAX_BYTES);
  } catch {
    return "";
  }
}
