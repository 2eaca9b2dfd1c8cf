const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const inExtension = (folders) => `^extension/(${folders.join("|")})/`;

const HOSTS = ["editor", "cli", "mcp"];
/** From the top down. A folder imports only from those after it. */
const LAYERS = [
  ...["app", "runs", "reuse", "agent", "models", "runtime"],
  ...["workspace", "wording", "protocol", "base", "workflows"],
];
const SHARED_WITH_PAGES = inExtension(["wording", "protocol", "base"]);
const PURE = "^(language-server/compiler|extension/(wording|protocol|runtime/(engine|rehearsal)))/";
const OURS = "^(extension|language-server|webview-ui)/";

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, index) =>
      forbid(
        `${layer}-imports-only-lower-layers`,
        { path: inExtension([layer]) },
        { path: OURS, pathNot: inExtension(LAYERS.slice(index)) },
      ),
    ),
    forbid(
      "a-host-imports-no-other-host",
      // `dwf mcp` is how the server starts.
      { path: inExtension(HOSTS), pathNot: "^extension/cli/commands/mcp\\.ts$" },
      { path: inExtension(HOSTS), pathNot: "^extension/$1/" },
    ),
    forbid(
      "every-file-is-in-a-layer",
      { path: "^extension/", pathNot: inExtension([...HOSTS, ...LAYERS]) },
      {},
    ),
    forbid("pure-code-does-no-io", { path: PURE }, { dependencyTypes: ["core"] }),
    forbid("pure-code-stays-pure", { path: PURE }, { path: OURS, pathNot: [PURE, "^extension/base/"] }),
    forbid(
      "only-the-editor-imports-vscode",
      { pathNot: "^extension/editor/" },
      { path: "^vscode$|/@types/vscode/" },
    ),
    forbid(
      "only-the-compiler-imports-typescript",
      { pathNot: "^language-server/compiler/" },
      { path: "node_modules/typescript/" },
    ),
    forbid(
      "the-extension-host-never-loads-the-compiler",
      { path: "^extension/" },
      { path: "^language-server/", dependencyTypesNot: ["type-only"] },
    ),
    forbid(
      "the-webview-sees-only-shared-code",
      { path: "^webview-ui/" },
      { path: "^(extension|language-server)/", pathNot: SHARED_WITH_PAGES },
    ),
    forbid("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: "\\.dwf\\.ts$",
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
