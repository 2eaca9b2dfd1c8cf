import { createRequire } from "node:module";
import path from "node:path";
import { buildSync } from "esbuild";

/** Loads authoring modules as the extension's build does, with the guide's Markdown as text. */
export function bundled(...names: string[]) {
  const { outputFiles } = buildSync({
    stdin: {
      contents: names.map((name) => `export * from "./${name}";`).join("\n"),
      resolveDir: path.resolve(import.meta.dirname, "../../../extension/app/authoring"),
    },
    bundle: true,
    write: false,
    platform: "node",
    mainFields: ["module", "main"],
    loader: { ".md": "text" },
  });
  const module = { exports: {} };
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}
