import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";

/** The tests' scripted model server, which is TypeScript, built into `folder`. */
export async function loadScriptedModels(folder) {
  const outfile = path.join(folder, "modelServer.cjs");
  const entry = path.join(import.meta.dirname, "../support/modelServer.ts");
  await esbuild.build({ entryPoints: [entry], bundle: true, platform: "node", outfile });
  return createRequire(import.meta.url)(outfile);
}
