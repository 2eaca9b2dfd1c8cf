import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { indexAfterKey } from "./keys";
import { useSize } from "./useSize";

const ROW_HEIGHT = 26;
const OVERSCAN = 6;

interface VirtualListProps {
  label: string;
  length: number;
  /** -1 for none. */
  selected: number;
  onSelect: (index: number) => void;
  /** Keep the newest row in view, for as long as the user stays at the end. */
  follow?: boolean;
  children: (index: number) => ComponentChildren;
}

/** A list box that draws only the rows in view. */
export function VirtualList({ label, length, selected, onSelect, follow, children }: VirtualListProps) {
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  const { height } = useSize(element);
  const [top, setTop] = useState(0);
  const atEnd = useRef(true);

  useLayoutEffect(() => {
    if (follow && atEnd.current && selected < 0) element.current!.scrollTop = length * ROW_HEIGHT;
  }, [follow, length, height, selected]);
  useLayoutEffect(() => {
    if (selected < 0 || height === 0) return;
    const list = element.current!;
    list.scrollTop = Math.min(
      selected * ROW_HEIGHT,
      Math.max(list.scrollTop, (selected + 1) * ROW_HEIGHT - height),
    );
  }, [selected, height]);

  const onScroll = () => {
    const { scrollTop, scrollHeight, clientHeight } = element.current!;
    atEnd.current = scrollTop + clientHeight >= scrollHeight - ROW_HEIGHT;
    setTop(scrollTop);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const next = indexAfterKey(event.key, selected, length, Math.floor(height / ROW_HEIGHT));
    if (next === undefined) return;
    event.preventDefault();
    onSelect(next);
  };
  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - OVERSCAN);
  const end = Math.min(length, Math.ceil((top + height) / ROW_HEIGHT) + OVERSCAN);
  const drawn = Array.from({ length: end - first }, (_, at) => first + at);
  return (
    <div
      ref={element}
      class="list"
      style={{ "--rows": `${length * ROW_HEIGHT}px` }}
      role="listbox"
      aria-label={label}
      aria-activedescendant={drawn.includes(selected) ? `${id}-${selected}` : undefined}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: "var(--rows)" }}>
        {drawn.map((index) => (
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={length}
            style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
            onClick={() => onSelect(index)}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
