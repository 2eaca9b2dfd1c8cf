import { t } from "@vscode/l10n";
import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import { withControlsShown } from "../../extension/wording/words";
import { usePage } from "../components/paging";

const OPTIONS = { context: 1, stripTrailingCr: true, maxEditLength: 1000 };
const LOOKS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

function diffLines(before: string, after: string): string[] | undefined {
  const patch = structuredPatch("", "", before.replace(/^\uFEFF/, ""), after, "", "", OPTIONS);
  return patch?.hunks.flatMap(({ newStart, lines }) => [
    `@ ${t("line {0}", newStart)}`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
}

export function ScriptDiff({ before, after }: { before: string; after: string }) {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  const { shown, pager } = usePage(lines ?? [], 60);
  return (
    <>
      {shown.length > 0 ? (
        <pre class="diff" tabIndex={0}>
          {shown.map((line) => (
            <div class={LOOKS[line[0]!]}>{withControlsShown(line)}</div>
          ))}
        </pre>
      ) : (
        <p class="muted">{lines ? t("None.") : t("Too many to list. Read it under Script.")}</p>
      )}
      {pager}
    </>
  );
}
