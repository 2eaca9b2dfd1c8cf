import { t } from "@vscode/l10n";
import { withControlsShown } from "../../extension/wording/words";

const LINES_PER_BLOCK = 100;

/** In blocks that the browser lays out only when they are scrolled to. */
export function Source({ source }: { source: string }) {
  const lines = withControlsShown(source).split(/\r\n?|\n/);
  const starts = Array.from(
    { length: Math.ceil(lines.length / LINES_PER_BLOCK) },
    (_, at) => at * LINES_PER_BLOCK,
  );
  return (
    <div class="source" role="region" aria-label={t("Script")} tabIndex={0}>
      {starts.map((start) => (
        <div key={start} class="source-block">
          {lines.slice(start, start + LINES_PER_BLOCK).map((line, at) => (
            <div data-line={start + at + 1}>{line}</div>
          ))}
        </div>
      ))}
    </div>
  );
}
