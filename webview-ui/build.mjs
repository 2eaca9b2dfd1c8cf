export const webviewBuild = {
  entryPoints: {
    "webview/main": "webview-ui/main.tsx",
    "webview/layout.min": "elkjs/lib/elk-worker.min.js",
  },
  platform: "browser",
  format: "esm",
  splitting: true,
  target: "es2022",
  assetNames: "webview/[name]",
  chunkNames: "webview/[name]-[hash]",
  loader: { ".ttf": "file", ".min.js": "copy" },
};
