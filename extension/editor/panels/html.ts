import { t } from "@vscode/l10n";
import type { PanelPage } from "../../protocol/panels/messages";

/** Holds no text from a script or a model: that arrives by message and is set as text. */
export function pageHtml(
  page: PanelPage,
  assets: string,
  cspSource: string,
  { lang, strings }: { lang: string; strings: Record<string, string> },
): string {
  const policy = [
    "default-src 'none'",
    ...["script", "style", "font", "connect"].map((kind) => `${kind}-src ${cspSource}`),
    "img-src data:",
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="${lang}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${t("Workflow")}</title>
    <link rel="stylesheet" href="${assets}/main.css">
  </head>
  <body>
    <div id="root" data-page="${page}"></div>
    <script id="strings" type="application/json">${JSON.stringify(strings).replaceAll("<", "\\u003c")}</script>
    <script type="module" src="${assets}/main.js"></script>
  </body>
</html>`;
}
