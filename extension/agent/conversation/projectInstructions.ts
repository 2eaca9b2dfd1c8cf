// The files in which a project tells coding agents how to work.
import { sha256 } from "../../base/hash";
import { clip } from "../../models/tokens";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { Observation } from "../../protocol/world";
import { observationsOf } from "../../workspace/failures";
import { withUnixLineEnds } from "../../workspace/files/lineEnds";
import type { World } from "../../workspace/world";
import { needFor } from "../permissions/guardedPaths";

const MAX_BYTES = 64 * 1024;
/** A folder's instructions are the first of these that has any text. */
const NAMES = ["AGENTS.md", "CLAUDE.md"];
const COPILOT = ".github/copilot-instructions.md";

interface InstructionFile {
  path: string;
  text: string;
}

/** Those that hold for the whole workspace. */
export interface ProjectInstructions {
  /** Each file under a heading, or "" if there is none. */
  text: string;
  hash: string;
}

export async function projectInstructions(world: World): Promise<ProjectInstructions> {
  const [own, copilot] = await Promise.all([firstOf(world, NAMES), firstOf(world, [COPILOT])]);
  const files = [own ?? [], copilot && copilot.text !== own?.text ? copilot : []].flat();
  const text = files.map((file) => `# The project's ${file.path}\n\n${file.text}`).join("\n\n");
  // The first part is all that journal format 1 recorded.
  return { text, hash: `${sha256(own?.path === "AGENTS.md" ? own.text : "")} ${sha256(text)}` };
}

/** Outer folders come first. A file that is absent is observed too, since a later run may have it. */
export async function folderInstructions(world: World, folders: string[], maxBytes: number) {
  const saw: Observation[] = [];
  const files: InstructionFile[] = [];
  for (const folder of folders) {
    const paths = NAMES.map((name) => `${folder}/${name}`);
    const file = await firstOf(world, paths, saw);
    if (file) files.push(file);
  }
  const sections = files.map(
    ({ path, text }) =>
      `<project-instructions from=${JSON.stringify(path)}>\n${clip(text, maxBytes)}\n</project-instructions>`,
  );
  const paths = files.map(({ path }) => path);
  return {
    kind: "folderInstructions",
    folders,
    paths,
    text: sections.join("\n"),
    saw,
  } satisfies TranscriptEntry;
}

async function firstOf(
  world: World,
  paths: string[],
  saw: Observation[] = [],
): Promise<InstructionFile | undefined> {
  for (const path of paths) {
    try {
      const file = world.locate(path);
      // In a cloned repository it could be a link to a secret, or to a file outside.
      if (file.path !== file.namedPath && (await needFor(world, file, "read"))) continue;
      const read = await world.readText(file);
      saw.push(...read.saw);
      const text = clip(withUnixLineEnds(read.text).trim(), MAX_BYTES);
      if (text) return { path, text };
    } catch (error) {
      saw.push(...observationsOf(error));
    }
  }
  return undefined;
}
