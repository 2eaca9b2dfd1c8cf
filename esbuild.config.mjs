// Builds dist/. Name bundles to build only those: `npm run build -- cli runCommands child`.
import fs from "node:fs/promises";
import path from "node:path";
import { rgPath } from "@vscode/ripgrep";
import * as esbuild from "esbuild";
import writeFileAtomic from "write-file-atomic";
import "./scripts/generate.mjs";
import { thirdPartyNotices } from "./scripts/notices.mjs";
import { webviewBuild } from "./webview-ui/build.mjs";

const NODE = {
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
};
const forNode = (name, entry, options) => ({ entryPoints: { [name]: entry }, ...NODE, ...options });

// Through one ES module, since esbuild would copy TypeScript's exports for each file that imports it.
const withTypeScript = { alias: { typescript: "./language-server/compiler/typescript.mjs" } };

const OUR_LIBRARY_PARTS = {
  "./providerLibrary": "extension/models/providers/providerLibrary.ts",
  "./serverLibrary": "extension/mcp/serverLibrary.ts",
  "./clientLibrary": "extension/cli/mcpClient/clientLibrary.ts",
};

// Most commands and an activation need none of these, and would spend a fifth of their time parsing them.
const LAZY_LIBRARIES = [
  "yaml",
  "diff",
  "markdown-it",
  "@cfworker/json-schema",
  "jschardet",
  "iconv-lite",
  "@secretlint/secretlint-rule-preset-recommend",
  ...[
    "api/anthropic-messages",
    "api/google-generative-ai",
    "api/mistral-conversations",
    "api/openai-completions",
    "api/openai-responses",
    "providers/openrouter.models",
  ].map((part) => `@earendil-works/pi-ai/${part}`),
  ...Object.keys(OUR_LIBRARY_PARTS),
];
const libraryBundle = (name) => `lib/${name.split("/").at(-1)}`;

const withLazyLibraries = {
  // `import()` becomes `require`, which finds a bundle beside its caller in the editor too.
  supported: { "dynamic-import": false },
  plugins: [
    {
      name: "lazy-libraries",
      setup: (build) =>
        build.onResolve({ filter: new RegExp(`^(${LAZY_LIBRARIES.join("|")})$`) }, ({ path: name }) => ({
          path: `./${libraryBundle(name)}.js`,
          external: true,
        })),
    },
  ],
};

// Otherwise each file that imports `vscode` would ask the editor for it again, and copy all its members.
const vscodeOnce = {
  name: "vscode-once",
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "once" ? { path, external: true } : { path, namespace: "once" },
    );
    build.onLoad({ filter: /^/, namespace: "once" }, () => ({ contents: 'export * from "vscode";' }));
  },
};

const bundles = {
  lib: {
    ...NODE,
    entryPoints: Object.fromEntries(
      LAZY_LIBRARIES.map((name) => [libraryBundle(name), OUR_LIBRARY_PARTS[name] ?? name]),
    ),
  },
  extension: forNode("extension", "extension/editor/extension.ts", {
    ...withLazyLibraries,
    plugins: [...withLazyLibraries.plugins, vscodeOnce],
  }),
  languageClient: forNode("languageClient", "extension/editor/languageClient.ts", { external: ["vscode"] }),
  server: forNode("server", "language-server/server/main.ts", withTypeScript),
  compiler: forNode("compiler", "language-server/compiler/index.ts", {
    ...withTypeScript,
    minifyIdentifiers: true,
  }),
  cli: forNode("cli", "extension/cli/main.ts", {
    ...withLazyLibraries,
    banner: { js: "#!/usr/bin/env node" },
    external: ["./runCommands"],
  }),
  runCommands: forNode("runCommands", "extension/cli/runCommands.ts", withLazyLibraries),
  child: forNode("child", "extension/runtime/sandbox/child.ts"),
  realm: {
    entryPoints: { realm: "extension/runtime/sandbox/realm/index.ts" },
    format: "iife",
    globalName: "realm",
  },
  journal: forNode("journal", "extension/runtime/journal/worker.ts"),
  webview: webviewBuild,
};

const assets = {
  "sql-wasm.wasm": "node_modules/sql.js/dist/sql-wasm.wasm",
  [path.basename(rgPath)]: rgPath,
  "expert.dwf.ts": "extension/workflows/expert.dwf.ts",
  "review.dwf.ts": "extension/workflows/review.dwf.ts",
  "fix.dwf.ts": "extension/workflows/fix.dwf.ts",
};

// Atomic, so that a build never hands a running editor or test half a file.
async function emit(file, contents) {
  await fs.mkdir(path.dirname(file), { recursive: true });
  await writeFileAtomic(file, contents, { mode: 0o755, fsync: false });
}

async function build(name) {
  const { outputFiles, metafile } = await esbuild.build({
    bundle: true,
    outdir: "dist",
    minifyWhitespace: true,
    minifySyntax: true,
    write: false,
    metafile: true,
    logLevel: "warning",
    ...bundles[name],
  });
  for (const file of outputFiles) await emit(file.path, file.contents);
  return Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
}

const requested = process.argv.slice(2);
const outcomes = await Promise.allSettled([
  ...(requested.length > 0 ? requested : Object.keys(bundles)).map(build),
  ...Object.entries(assets).map(async ([name, source]) => emit(`dist/${name}`, await fs.readFile(source))),
]);
for (const { status, reason } of outcomes) {
  if (status === "fulfilled") continue;
  // esbuild has already printed its own errors.
  if (!reason.errors) console.error(reason);
  process.exitCode = 1;
}
if (requested.length === 0 && !process.exitCode) {
  const sources = [...outcomes.flatMap(({ value }) => value ?? []), ...Object.values(assets)];
  await emit("dist/ThirdPartyNotices.txt", thirdPartyNotices(sources));
}
