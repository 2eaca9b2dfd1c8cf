import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import type { Json } from "../../extension/base/json";
import { Value } from "../components/Value";
import { VirtualList } from "../components/VirtualList";
import { gist } from "../../extension/wording/gist";

const GIST_LENGTH = 240;

interface StreamProps {
  label: string;
  length: number;
  entryAt: (index: number) => { value: Json; note?: string };
}

/** Reports or log lines: one line each, with the chosen one in full below. */
export function Stream({ label, length, entryAt }: StreamProps) {
  const [selected, select] = useState(-1);
  const row = (index: number) => {
    const { value, note } = entryAt(index);
    return (
      <>
        <span class="ellipsis grow">{gist(value, GIST_LENGTH)}</span>
        {note && <span class="duration">{note}</span>}
      </>
    );
  };
  return (
    <div class="tab-panel" onKeyDown={({ key }) => key === "Escape" && select(-1)}>
      <VirtualList label={label} length={length} selected={selected} onSelect={select} follow>
        {row}
      </VirtualList>
      {selected >= 0 && (
        <section key={selected} class="detail scroll" aria-label={t("Selected entry")} tabIndex={0}>
          <Value value={entryAt(selected).value} depth={1} />
        </section>
      )}
    </div>
  );
}
