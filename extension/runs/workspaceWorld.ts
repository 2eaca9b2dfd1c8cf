import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { mapStrings } from "../base/json";
import { createWorld, type World } from "../workspace/world";
import type { RunsHost } from "./api";
import { defaultHome, projectFolder } from "./store/store";

const RIPGREP = process.platform === "win32" ? "rg.exe" : "rg";

/** A .vsix is built for one platform and carries ripgrep. An npm package gets it as a dependency. */
export function ripgrepPath(distDir: string): string {
  const carried = path.join(distDir, RIPGREP);
  if (fs.existsSync(carried)) return carried;
  return createRequire(carried).resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/${RIPGREP}`);
}

export function worldOf(host: RunsHost): World {
  const { workspace, distDir, buffers, home = defaultHome() } = host;
  const checkpoints = { home, folder: path.join(projectFolder(home, workspace), "checkpoints") };
  const world = createWorld({
    root: workspace,
    ripgrepPath: ripgrepPath(distDir),
    buffers,
    checkpoints,
  });
  const { conceal } = host.models;
  if (!conceal) return world;
  return {
    ...world,
    // What a script reads is journalled, and may hold a provider's key.
    async perform(...call) {
      const performed = await world.perform(...call);
      return { ...performed, value: mapStrings(performed.value, conceal) };
    },
  };
}
