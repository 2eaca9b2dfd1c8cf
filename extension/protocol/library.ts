// The files, other than its own, that a script is compiled with. The compiler does no I/O, so a host looks them up.
import type { RunnableScript } from "./script";

/** A saved workflow by its name, a script by its path, or every agent type that is defined. */
export type LibraryKey = `saved:${string}` | `path:${string}` | "agentTypes";

export interface LibraryFile {
  name: string;
  /** Relative to the workspace if it is inside it. */
  path: string;
  source: string;
}

/** Where several files have one name, the first wins. */
export type LibraryEntry = { files: LibraryFile[] } | { problem: string };

export type Library = (key: LibraryKey) => LibraryEntry;

/** What one compilation looked up, and what it found. */
export type LibraryCopy = Partial<Record<LibraryKey, LibraryEntry>>;

/** All the text that a script was compiled from. Two scripts are the same only if this is. */
export function wholeSource({ source, library }: Pick<RunnableScript, "source" | "library">): string {
  return library ? source + JSON.stringify(library) : source;
}

/** The files of the workflows that a script calls. */
export function calledFiles({ library = {} }: Pick<RunnableScript, "library">): LibraryFile[] {
  return Object.entries(library).flatMap(([key, entry]) =>
    key !== "agentTypes" && entry && "files" in entry ? entry.files : [],
  );
}

export const calledPaths = (script: RunnableScript) => calledFiles(script).map(({ path }) => path);

/** For a person to compare: the script, and below it each workflow that it calls. */
export function withCalledText(script: Pick<RunnableScript, "source" | "library">): string {
  return [script.source, ...calledFiles(script).map(({ path, source }) => `// ${path}\n${source}`)].join(
    "\n\n",
  );
}
