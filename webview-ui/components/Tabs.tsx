import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { formatCount } from "../../extension/wording/words";
import { indexAfterKey } from "./keys";

export interface Tab<Id> {
  id: Id;
  label: string;
  hint?: string;
  count?: number;
}

interface TabsProps<Id> {
  label: string;
  tabs: Tab<Id>[];
  active: Id;
  onChange: (id: Id) => void;
  children: ComponentChildren;
}

export function Tabs<Id extends string>({ label, tabs, active, onChange, children }: TabsProps<Id>) {
  const prefix = useId();
  const onKeyDown = (event: KeyboardEvent) => {
    const current = tabs.findIndex((tab) => tab.id === active);
    const next = tabs[indexAfterKey(event.key, current, tabs.length) ?? -1];
    if (!next) return;
    event.preventDefault();
    onChange(next.id);
    document.getElementById(prefix + next.id)?.focus();
  };
  return (
    <div class="tabs">
      <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            title={tab.hint}
            aria-selected={tab.id === active}
            tabIndex={tab.id === active ? 0 : -1}
            onClick={() => onChange(tab.id)}
          >
            {tab.label}
            {tab.count !== undefined && <span class="count">{formatCount(tab.count)}</span>}
          </button>
        ))}
      </div>
      <div class="tab-panel" role="tabpanel" aria-labelledby={prefix + active}>
        {children}
      </div>
    </div>
  );
}
