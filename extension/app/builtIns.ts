import path from "node:path";

/** The scripts of `extension/workflows`, which the build copies into `dist`. */
export type BuiltIn = "expert" | "review";

export function builtInPath(distDir: string, name: BuiltIn): string {
  return path.join(distDir, `${name}.dwf.ts`);
}
