export const webviewBuild = {
  entryPoints: {
    "webview/main": "webview-ui/main.tsx",
    "webview/layout.min": "elkjs/lib/elk-worker.min.js",
  },
  platform: "browser",
  format: "esm",
  target: "es2022",
  assetNames: "webview/[name]",
  loader: { ".ttf": "file", ".min.js": "copy" },
};
