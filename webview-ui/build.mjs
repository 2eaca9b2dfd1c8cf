export const webviewBuild = {
  entryPoints: { "webview/main": "webview-ui/main.tsx" },
  platform: "browser",
  format: "esm",
  target: "es2022",
  loader: { ".ttf": "file" },
};
