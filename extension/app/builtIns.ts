import path from "node:path";
import { oneLine } from "../wording/text";

/** The scripts of `extension/workflows`, which the build copies into `dist`. */
export type BuiltIn = "expert" | "review" | "fix";

export function builtInPath(distDir: string, name: BuiltIn): string {
  return path.join(distDir, `${name}.dwf.ts`);
}

/** Every Expert run has the same script, so its task is what tells it apart. */
export function expertRunName(task: string): string {
  return `Expert: ${oneLine(task, 50)}`;
}
