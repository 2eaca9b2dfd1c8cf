import { t } from "@vscode/l10n";
import type { LibraryFile } from "../../extension/protocol/library";
import { withControlsShown } from "../../extension/wording/words";

const LINES_PER_BLOCK = 100;

/** The script, and below it each workflow that it calls. */
export function Source({ source, called = [] }: { source: string; called?: LibraryFile[] }) {
  return (
    <div class="source" role="region" aria-label={t("Script")} tabIndex={0}>
      <Lines source={source} />
      {called.map((file) => (
        <section key={file.path}>
          <h3 class="source-title">{withControlsShown(file.path)}</h3>
          <Lines source={file.source} />
        </section>
      ))}
    </div>
  );
}

/** In blocks that the browser lays out only when they are scrolled to. */
function Lines({ source }: { source: string }) {
  const lines = withControlsShown(source).split(/\r\n?|\n/);
  const starts = Array.from(
    { length: Math.ceil(lines.length / LINES_PER_BLOCK) },
    (_, at) => at * LINES_PER_BLOCK,
  );
  return (
    <>
      {starts.map((start) => (
        <div key={start} class="source-block">
          {lines.slice(start, start + LINES_PER_BLOCK).map((line, at) => (
            <div data-line={start + at + 1}>{line}</div>
          ))}
        </div>
      ))}
    </>
  );
}
