const pure = "^(language-server/compiler|extension/(protocol|engine))/";
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("pure-layers-do-no-io", { path: pure }, { dependencyTypes: ["core"] }),
    forbid(
      "pure-layers-stay-pure",
      { path: pure },
      { path: "^(extension|language-server|webview-ui)/", pathNot: pure },
    ),
    forbid(
      "protocol-depends-on-nothing-of-ours",
      { path: "^extension/protocol/" },
      { path: "^(extension|language-server|webview-ui)/", pathNot: "^extension/protocol/" },
    ),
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
      "the-core-knows-no-front-end",
      { path: "^extension/", pathNot: "^extension/(editor|cli)/" },
      { path: "^extension/(editor|cli)/" },
    ),
    forbid(
      "the-webview-sees-only-the-protocol",
      { path: "^webview-ui/" },
      { path: "^(extension|language-server)/", pathNot: "^extension/protocol/" },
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
