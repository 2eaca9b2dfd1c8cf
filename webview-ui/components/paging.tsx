import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../extension/wording/words";
import { Button, IconButton } from "./controls";

const TEXT_PAGE = 12_000;

/** One page of rows whose heights differ, and the controls that turn it. */
export function usePage<Item>(items: readonly Item[], size: number) {
  const [wanted, setPage] = useState(0);
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.min(wanted, last);
  const start = page * size;
  const shown = items.slice(start, start + size);
  const pager = last > 0 && (
    <div class="row pager">
      <IconButton
        icon="chevron-left"
        label={t("Previous page")}
        onClick={() => setPage(page === 0 ? last : page - 1)}
      />
      {t(
        "{0}–{1} of {2}",
        formatCount(start + 1),
        formatCount(start + shown.length),
        formatCount(items.length),
      )}
      <IconButton
        icon="chevron-right"
        label={t("Next page")}
        onClick={() => setPage(page === last ? 0 : page + 1)}
      />
    </div>
  );
  return { shown, start, pager };
}

/** A very long text is drawn a part at a time. */
export function LongText({
  text,
  page = TEXT_PAGE,
  children,
}: {
  text: string;
  page?: number;
  children: (text: string) => ComponentChildren;
}) {
  const [limit, setLimit] = useState(page);
  return (
    <>
      {children(text.slice(0, limit))}
      {text.length > limit && (
        <Button look="link" onClick={() => setLimit(limit * 4)}>
          {t("Show more ({0} characters left)", formatCount(text.length - limit))}
        </Button>
      )}
    </>
  );
}

/** Its content is not drawn until it is opened. */
export function Disclosure({
  summary,
  children,
}: {
  summary: ComponentChildren;
  children: ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details class="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && <div class="rows">{children}</div>}
    </details>
  );
}
